"""The errors that users are meant to see. Each message says what, where and what to do."""


class W2VError(Exception):
    """Bad input or a failed run."""


class UsageError(W2VError):
    """A wrong call, such as options that cannot go together."""


class TooLittleTextError(W2VError):
    """A corpus has too few words, or too few beside each other, to train on."""
