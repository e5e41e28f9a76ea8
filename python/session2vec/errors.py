"""What can go wrong. A file that cannot be read or written raises the usual `OSError`."""


class Error(Exception):
    """The base of the exceptions here."""


class UsageError(Error, ValueError):
    """A setting or a request that cannot be met."""


class DataError(Error, ValueError):
    """Input that cannot be read, or that lacks what the job needs."""


class ModelError(Error):
    """A file that is no model, a damaged one, or one from a later version."""


class MemoryLimitError(Error, MemoryError):
    """A job that would not fit in memory. The message has an estimate."""
