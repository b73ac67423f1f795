"""The methods of `RunResult` that show a run as tables, figures and a web page."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from hetbench.analysis.scores.lineup import shown_boards
from hetbench.core.errors import unknown_name
from hetbench.core.messages import Caller, called_by
from hetbench.core.progress import OnProgress
from hetbench.experiment.store.run import Run
from hetbench.views import show
from hetbench.views.formats import FORMATS

if TYPE_CHECKING:  # slow to import
    import pandas as pd
    from matplotlib.figure import Figure

    from hetbench.views.page.verdicts import FindFeatures

_P = ParamSpec("_P")
_T = TypeVar("_T")


def with_python_messages(call: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make the function's messages spell options as keywords, and name none that it lacks."""
    caller = Caller("python", inspect.signature(call).parameters)

    @wraps(call)
    def wrapper(*args: _P.args, **keywords: _P.kwargs) -> _T:
        with called_by(caller):
            return call(*args, **keywords)

    return wrapper


class ShownRun(ABC):
    _run: Run
    _metric: str | None

    @abstractmethod
    def features(self, *, dataset: str | None = None, progress: OnProgress | None = None) -> "pd.DataFrame": ...

    def summary(self, metric: str | None = None) -> "pd.DataFrame":
        """Return the mean and standard deviation of each method on each data set, as `hetbench show` does.

        Parameters
        ----------
        metric : str, default=None
            Such as "error" or "auc". By default, that of the run's table.

        Returns
        -------
        DataFrame
        """
        boards = shown_boards(self._run, metric or self._metric)
        return data_frame([record for board in boards for record in show.records(board)])

    @with_python_messages
    def ranking(self, metric: str | None = None, *, focus: str | None = None) -> "pd.DataFrame":
        """Rank the methods across the data sets, with any published ones.

        Parameters
        ----------
        metric : str, default=None
            As in `summary`.
        focus : str, default=None
            A method's id. Keeps only the data sets that it was run on.

        Returns
        -------
        DataFrame
            A row for each ranked `method`, the best first: the number of `datasets`, its `wins`, `mean_rank` and
            `elo`, with a 95% interval from `elo_low` to `elo_high`. `source` says whether its scores were published,
            and `imputed` on how many data sets they stand in for a run that could not be made.

        Examples
        --------
        >>> import hetbench
        >>> round(hetbench.load_run("wide").ranking()["elo"].mean())
        1000
        """
        from hetbench.analysis.scores.pairwise import focused_scoreboards
        from hetbench.views.leaderboard import ranking_records

        run, metric = self._run, metric or self._metric
        boards = [board for board, _ in focused_scoreboards(run, focus, metric)] if focus else shown_boards(run, metric)
        return data_frame([record for board in boards for record in ranking_records(board)])

    def focus(self, method: str, metric: str | None = None) -> "pd.DataFrame":
        """Compare one method with each of the others across the data sets, as `hetbench show --focus` does.

        Parameters
        ----------
        method : str
            The method's id.
        metric : str, default=None
            As in `summary`.

        Returns
        -------
        DataFrame
            A row for each method that it is set `against`: its `wins`, `ties` and `losses`, the `mean_difference`,
            and the p-value of Wilcoxon's signed-rank test before Holm's correction (`p`) and after it (`p_holm`).
            `failed` and `against_failed` count the data sets on which each of the two had a failure. The last
            columns are those of `ranking`, for each of the two.
        """
        from hetbench.analysis.scores.pairwise import focused_scoreboards
        from hetbench.views.pairwise import focus_records

        parts = focused_scoreboards(self._run, method, metric or self._metric)
        return data_frame([record for board, focus in parts for record in focus_records(board, focus)])

    @with_python_messages
    def table(self, format: str = "text", *, focus: str | None = None, metric: str | None = None) -> str:
        """Return the text that `hetbench show` prints.

        Parameters
        ----------
        format : {"text", "markdown", "latex", "csv", "json"}, default="text"
            LaTeX is for pasting into a paper.
        focus : str, default=None
            A method's id. Keeps the data sets that it was run on, and sets it against each other method.
        metric : str, default=None
            As in `summary`.

        Returns
        -------
        str

        Examples
        --------
        >>> import hetbench
        >>> "label{tab:wide-error}" in hetbench.load_run("wide").table("latex")
        True
        """
        if format not in FORMATS:
            raise unknown_name("format", str(format), FORMATS)
        if focus is None:
            return show.render_run(self._run, format, metric or self._metric)
        return show.render_focus(self._run, focus, format, metric or self._metric)

    @with_python_messages
    def figures(
        self,
        *,
        focus: str | None = None,
        metric: str | None = None,
        no_features: bool = False,
        progress: OnProgress | None = None,
    ) -> dict[str, "Figure"]:
        """Return the figures of the report, to show, change or save. pyplot and matplotlib's settings are left alone.

        Parameters
        ----------
        focus, metric : str, default=None
            As in `table`.
        no_features : bool, default=False
            Leave out the ranking of your features, which fits a method again.
        progress : callable, default=None
            As in `run`.

        Returns
        -------
        dict of str to matplotlib.figure.Figure
            By name, such as "scores" or "leaderboard".
        """
        from hetbench.views.page.chapters import chapters
        from hetbench.views.page.output import figures_of

        find_features = None if no_features else self._feature_finder(progress)
        (chapter,) = chapters([self._run], metric or self._metric, find_features, focus)
        return figures_of(chapter)

    @with_python_messages
    def report(
        self,
        path: str | PathLike[str] = "report.html",
        *,
        focus: str | None = None,
        metric: str | None = None,
        figures: str | PathLike[str] | None = None,
        no_features: bool = False,
        show_ids: bool = False,
        progress: OnProgress | None = None,
    ) -> Path:
        """Write the web page of `hetbench report`.

        Parameters
        ----------
        path : str or path, default="report.html"
            It must end in .html. An existing file is replaced only if it is an earlier report.
        show_ids : bool, default=False
            Name rows by their identifiers, and not only by their numbers.
        figures : str or path, default=None
            A folder, to save each figure in as PDF and PNG too.
        focus, metric, no_features, progress
            As in the method `figures`.

        Returns
        -------
        Path
            The page.
        """
        from hetbench.api.reporting import write_report

        out, folder = Path(path).expanduser(), None if figures is None else Path(figures).expanduser()
        find_features = None if no_features else self._feature_finder(progress)
        write_report([self._run], out, folder, metric or self._metric, focus, find_features, show_ids)
        return out

    def _feature_finder(self, progress: OnProgress | None) -> "FindFeatures":
        return lambda _, dataset: self.features(dataset=dataset, progress=progress)

    def __repr__(self) -> str:
        return show.render_run(self._run, "text", self._metric)

    def _repr_markdown_(self) -> str:
        return show.render_run(self._run, "markdown", self._metric)

    def _repr_html_(self) -> str:
        from hetbench.views.page.templates import notebook_html

        boards = shown_boards(self._run, self._metric)
        return notebook_html([table for board in boards for table in show.overview(board)])


def data_frame(records: list[Any], columns: list[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=columns)
