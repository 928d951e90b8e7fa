"""Loading a causal, encoder-decoder or vision model, with its adapter."""

import gc
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers

from fumehood.backends.weights import Weights
from fumehood.errors import InputError
from fumehood.files import digest
from fumehood.records import Json
from fumehood.settings import ModelSettings

_NO_LIMIT = 10**8  # tokenizers give a huge number where they know no limit
_LEADERS = 16
_KEPT = 2  # a model and its hint writer


@dataclass
class Loaded:
    """Holds a model in memory, with its tokenizer and its window."""

    model: Any
    tokenizer: Any
    processor: Any  # None unless the model takes images
    window: int
    memo: Json = field(default_factory=dict)  # what other modules work out once per model

    @property
    def seq2seq(self) -> bool:
        """Tell whether it is an encoder-decoder model."""
        return bool(self.model.config.is_encoder_decoder)

    @property
    def stops(self) -> set[int]:
        """Give the tokens that end a reply."""
        given = self.model.generation_config.eos_token_id
        return {*(given if isinstance(given, list) else [given]), self.tokenizer.eos_token_id} - {None}

    def tensor(self, values: Any) -> Any:
        """Make a tensor on the model's device."""
        return torch.tensor(values, device=self.model.device)


_recent: dict[str, Loaded] = {}


def cached(settings: ModelSettings, weights: Weights, identity: Json) -> Loaded:
    """Load a model unless it is in memory, since the shards of one stage run in one process."""
    key = digest(identity)
    if key not in _recent and len(_recent) >= _KEPT:
        del _recent[next(iter(_recent))]
        gc.collect()
    if not (loaded := _recent.pop(key, None)):
        loaded = load(settings, weights, identity["dtype"])
        if loaded.model.dtype != torch.float32:
            loaded.model.get_output_embeddings().register_forward_hook(_with_exact_leaders)
    _recent[key] = loaded
    return loaded


def _with_exact_leaders(head: Any, inputs: tuple[Any, ...], logits: Any) -> Any:
    """Redo the leading logits in full precision. Half-precision ones are so coarse that options often tie."""
    if head.weight.is_meta:  # offloaded
        return logits
    leaders = logits.topk(min(_LEADERS, logits.shape[-1])).indices
    exact = torch.einsum("...d,...kd->...k", inputs[0].float(), head.weight[leaders].float())
    return logits.float().scatter(-1, leaders, exact if head.bias is None else exact + head.bias[leaders].float())


def load(settings: ModelSettings, weights: Weights, dtype: str, **model_options: Any) -> Loaded:
    """Load a model with its tokenizer, its processor and its adapter."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source: Json = {"pretrained_model_name_or_path": weights.source}
    if not Path(weights.source).is_dir():
        source["revision"] = weights.revision  # the journal's key names this commit
    if torch.cuda.is_available():
        model_options.setdefault("device_map", "auto")
    try:
        config = transformers.AutoConfig.from_pretrained(**source)
        processor = None
        if hasattr(config, "vision_config"):
            auto = transformers.AutoModelForImageTextToText
            processor = transformers.AutoProcessor.from_pretrained(**source, **settings.processor)
        elif config.is_encoder_decoder:
            auto = transformers.AutoModelForSeq2SeqLM
        else:
            auto = transformers.AutoModelForCausalLM
        tokenizer = processor.tokenizer if processor else transformers.AutoTokenizer.from_pretrained(**source)
        model, report = auto.from_pretrained(**source, dtype=dtype, output_loading_info=True, **model_options)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"{settings.spec} cannot be loaded: {str(error).strip().splitlines()[0]}") from error
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{settings.spec} lacks weights that answering needs, such as {missing[0]}")
    if settings.adapter:
        model = _with_adapter(model, settings.adapter)
    return Loaded(model.eval(), tokenizer, processor, settings.window or _window(config, tokenizer))


def _window(config: Any, tokenizer: Any) -> int:
    text = config.get_text_config()
    limits = (getattr(text, "max_position_embeddings", None), getattr(text, "n_positions", None))
    return next((limit for limit in limits if limit), min(tokenizer.model_max_length, _NO_LIMIT))


def _with_adapter(model: Any, folder: Path) -> Any:
    import peft

    try:
        tuned = peft.PeftModel.from_pretrained(model, str(folder))
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{folder}: the adapter does not fit this model: {str(error)[:300]}") from error
    # Merging into half precision would round a small update away.
    return tuned.merge_and_unload() if model.dtype == torch.float32 else tuned.get_base_model()
