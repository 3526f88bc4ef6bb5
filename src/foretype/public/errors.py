class RequestError(Exception):
    """Becomes a JSON reply with this status and cause."""

    def __init__(self, status: int, cause: str) -> None:
        self.status, self.cause = status, cause
