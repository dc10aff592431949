"""Failures of the Hugging Face hub, as messages that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

from lmms_pl.storage.errors import DownloadError, LmmsError

_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN"


@contextmanager
def explaining_failures(kind: str, name: str, advice: str) -> Iterator[None]:
    """Turn a failure to get a repository into a message that says what to do."""
    try:
        yield
    except LmmsError:
        raise
    except GatedRepoError as error:
        raise DownloadError(
            f"The {kind} {name} is gated. Ask for access at https://huggingface.co/{name}, and "
            f"{_LOG_IN}."
        ) from error
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        cause = (str(error).strip() or repr(error)).splitlines()[0]
        private = f" If it is private, {_LOG_IN}." * isinstance(error, RepositoryNotFoundError)
        raise DownloadError(
            f"Could not get the {kind} {name}: {cause}\nCheck the name, or {advice}.{private}"
        ) from error
