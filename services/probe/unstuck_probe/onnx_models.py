"""Downloading a pretrained model's files once, and running a model on one thread."""

import logging
import sys
from dataclasses import dataclass

import onnxruntime
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import disable_progress_bars

from unstuck.errors import UnstuckError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class HubModel:
    name: str
    revision: str
    """Thresholds, trained weights and cached vectors all depend on the exact model."""

    def file(self, name: str) -> str:
        """The path of one of its files. A download says so, and in a terminal it shows its progress."""
        if isinstance(cached := try_to_load_from_cache(self.name, name, revision=self.revision), str):
            return cached
        try:
            return self._download(name, self.revision)
        except UnstuckError as error:
            latest = try_to_load_from_cache(self.name, name)
            if not isinstance(latest, str) and not isinstance(error.__cause__, HfHubHTTPError):
                raise
        path = latest if isinstance(latest, str) else self._download(name, "main")
        logger.warning("The hub lacks revision %s of %s, so its latest is used for %s.", self.revision, self.name, name)
        return path

    def _download(self, name: str, revision: str) -> str:
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        if not sys.stderr.isatty():
            disable_progress_bars()
        try:
            # One request first: with no connection, the download itself retries in silence for over twenty seconds.
            size = get_hf_file_metadata(hf_hub_url(self.name, name, revision=revision)).size or 0
            print(f"Downloading {name} of {self.name} ({size / 1e6:.1f} MB). This happens once.", file=sys.stderr)
            return hf_hub_download(self.name, name, revision=revision)
        except Exception as error:  # The hub raises its own errors, its HTTP client's and the file system's.
            cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
            raise UnstuckError(
                f"The local judge's model, {self.name} (needed once), could not be downloaded: {cause}. "
                "Check the connection and start again, or set HF_ENDPOINT to a mirror, "
                "or set HF_HOME to a writable Hugging Face cache or one that already holds the model."
            ) from error

    def damaged(self, cause: object) -> UnstuckError:
        folder = f"{HF_HUB_CACHE}/models--{self.name.replace('/', '--')}"
        return UnstuckError(
            f"The local judge's model cannot be loaded: {cause}. "
            f"Delete {folder} and start again, to download it afresh."
        )


def single_threaded() -> onnxruntime.SessionOptions:
    """Turns are read side by side, so a model that spread over the cores would only slow the others."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return options
