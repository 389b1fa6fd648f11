"""Defines the observer, whom a run tells of its progress and its findings."""


class Observer:
    """Is told how a run is going. This base class keeps it to itself."""

    def progress(self, activity: str, done: float) -> None:
        """Receives what is being done, and the share of the whole that is finished."""

    def note(self, line: str) -> None:
        """Receives a line that should stay in view, such as that a job has ended."""

    def finding(self, text: str) -> None:
        """Receives the report of a wrong result, a crash or a hang."""


class Share(Observer):
    """Passes on the progress of one part, which starts at `start` and is `length` of the whole."""

    def __init__(self, whole: Observer, start: float, length: float) -> None:
        self._whole, self._start, self._length = whole, start, length

    def progress(self, activity: str, done: float) -> None:
        self._whole.progress(activity, self._start + done * self._length)

    def finding(self, text: str) -> None:
        self._whole.finding(text)
