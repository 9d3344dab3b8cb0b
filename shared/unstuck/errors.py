"""Errors that a caller can act on. Each message names the cause and the remedy."""


class UnstuckError(Exception):
    """A failure that needs no traceback. `status` is its HTTP status, where it has one."""

    status = 400

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status or self.status


class NotFound(UnstuckError):
    status = 404


class NotInStore(NotFound):
    def __init__(self, conversation: str) -> None:
        super().__init__(f"There is no conversation {conversation} in this store. Check --data or --redis.")


class Conflict(UnstuckError):
    status = 409


class Erased(UnstuckError):
    status = 410


class Overloaded(UnstuckError):
    status = 429


class Unavailable(UnstuckError):
    """Trying again later may work."""

    status = 503
