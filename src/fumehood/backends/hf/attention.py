"""Where a vision model looks when it is about to answer."""

from math import isqrt
from typing import Any

import torch

from fumehood.backends.hf.loading import Loaded
from fumehood.backends.hf.rendering import encode
from fumehood.backends.hf.vision import inputs_for
from fumehood.errors import InputError
from fumehood.records import Request


@torch.inference_mode()
def attention_over_images(loaded: Loaded, request: Request) -> Any:
    """Map the last token's attention, over layers and heads, to a square grid for each image. All sum to 1."""
    encoded = encode(loaded, request)
    on_images = loaded.tensor(encoded.tokens) == loaded.model.config.image_token_id
    each, left_over = divmod(int(on_images.sum()), len(request.images))
    if left_over or isqrt(each) ** 2 != each or getattr(loaded.processor.image_processor, "do_image_splitting", False):
        raise InputError(
            "Attention maps need one square grid of tokens for each image; set processor.do_image_splitting to false"
        )
    loaded.model.set_attn_implementation({"text_config": "eager"})
    layers = loaded.model(**inputs_for(loaded, encoded, []), output_attentions=True, logits_to_keep=1).attentions
    weights = torch.stack([layer[0, :, -1].float() for layer in layers]).mean((0, 1))[on_images]
    return (weights / weights.sum()).reshape(-1, isqrt(each), isqrt(each)).cpu().numpy()
