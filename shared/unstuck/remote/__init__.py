"""MCP servers and A2A agents, through their official SDKs. Each SDK is an extra, and is imported only when needed."""

from importlib import import_module
from types import ModuleType

from unstuck.errors import UnstuckError

MAX_SKILLS = 20_000


def protocol(name: str) -> ModuleType:
    """The module of that name in this package. Each has `skills`, which lists a server's."""
    try:
        return import_module(f"{__name__}.{name}")
    except ImportError:
        raise UnstuckError(f"{name.upper()} needs its SDK. Install it with: pip install 'unstuck[{name}]'") from None


def cause_of(error: BaseException) -> str:
    """The kind of failure. An error's own text may hold an address with its credentials, or someone's words."""
    while isinstance(error, BaseExceptionGroup) or error.__cause__:
        if isinstance(error, TimeoutError):
            break
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"it answered {status}"
    return "it did not answer in time" if isinstance(error, TimeoutError) else f"it failed ({type(error).__name__})"
