"""OpenAI and compatible servers, called directly or through the Batch API."""

from fumehood.backends.base import SERVER_SETTINGS, Backend, Capabilities
from fumehood.backends.journal import Journal
from fumehood.backends.openai.direct import OpenAIBackend
from fumehood.settings import ModelSettings

CAPABILITIES = Capabilities(settings=(*SERVER_SETTINGS, "batch_api"))


def create(settings: ModelSettings, journal: Journal) -> Backend:
    """Open the backend, through the Batch API if the settings ask for it."""
    if settings.batch_api:
        from fumehood.backends.openai.batch import BatchBackend

        return BatchBackend(OpenAIBackend(settings), journal)
    return OpenAIBackend(settings)
