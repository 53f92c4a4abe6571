"""Files from Hugging Face: taken from the cache when they are there, so no network is needed."""

from pathlib import Path
from typing import Any

from intent_gate.errors import ModelError
from intent_gate.progress import Progress


def cached(repo: str, file: str, revision: str | None = None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repo, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def fetch(
    repo: str, file: str, revision: str | None = None, *, downloads: bool, progress: Progress
) -> Path:
    """The hub's client resumes an interrupted download, and locks against a second process."""
    if found := cached(repo, file, revision):
        return found
    if not downloads:
        raise ModelError(
            f"{repo}/{file} is not in the cache, and the config says `downloads: false`; "
            "run `intent-gate model pull` where downloads are allowed"
        )
    from huggingface_hub import constants, hf_hub_download

    # Or it reports on each transfer, and on which coding agent started this process. The variable
    # of the same name is read only at the first import, which may have been the host's.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    bar = _reporting_to(progress, f"downloading {repo}/{file}")
    try:
        return Path(hf_hub_download(repo, file, revision=revision, tqdm_class=bar))
    except Exception as error:  # the client has no one base class
        cause = str(error.__cause__ or error).strip().split("\n")[0]
        raise ModelError(f"cannot download {repo}/{file}: {cause}") from error


def _reporting_to(progress: Progress, task: str) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *_: Any, total: int | None = 0, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(task, int(self.n), int(self.total or 0))

    return Bar
