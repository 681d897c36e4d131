"""A run's steps, made ready for the analyst's page."""

from dataclasses import dataclass

from agent.analyst.results import aligned, charts, column_of, heading, is_numeric
from agent.charts import Chart
from agent.core.facts import Export, Plot, Principal, Table
from agent.core.goal import Goal
from agent.core.state import State
from agent.core.steps import Step
from agent.models import Run
from agent.tools.registry import toolset

ROWS_ON_THE_PAGE = 100


@dataclass(frozen=True)
class Result:
    number: int
    table: Table

    @property
    def headings(self) -> list[tuple[str, bool]]:
        """Each with whether its column holds numbers."""
        table = self.table
        return [(heading(name), is_numeric(column_of(table, name))) for name in table.columns]

    @property
    def rows(self) -> list[tuple[tuple[str, bool], ...]]:
        shown = zip(*self.table.rows[:ROWS_ON_THE_PAGE], strict=True)
        columns = [
            [(text, is_number) for text in aligned(cells)]
            for cells, (_, is_number) in zip(shown, self.headings, strict=True)
        ]
        return list(zip(*columns, strict=True))


class Findings:
    def __init__(self, run: Run) -> None:
        self.state = State(Goal(run.question), Principal(), run.stored_steps())
        self.tables = self.state.facts(Table)

    @property
    def progress(self) -> list[tuple[str, Step]]:
        return [(_title(step), step) for step in self.state.steps if not step.reply]

    @property
    def reading(self) -> Step | None:
        return self.state.steps[-1] if self.state.reply else None

    @property
    def charts(self) -> list[Chart]:
        plots = self.state.facts(Plot)
        return [chart for plot in plots for chart in charts(self.tables[plot.table - 1], plot)]

    @property
    def results(self) -> list[Result]:
        """The tables that were drawn or exported, and the last one in any case."""
        wanted = {plot.table for plot in self.state.facts(Plot)} | {len(self.tables)}
        wanted |= {export.table for export in self.state.facts(Export)}
        return [Result(n, table) for n, table in enumerate(self.tables, start=1) if n in wanted]


def _title(step: Step) -> str:
    if step.action and not step.failed:
        return str(toolset("analyst")[step.action.tool].progress)
    return "That did not work"
