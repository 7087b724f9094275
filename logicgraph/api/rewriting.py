"""One run of a rule file, over any number of shards."""

from logicgraph.api.rules import Rules
from logicgraph.api.warnings import warn
from logicgraph.engine.registry import engine_named
from logicgraph.engine.spelling import Spelling
from logicgraph.formats.output import converted
from logicgraph.graph.shard import Shard
from logicgraph.rewriting.rewriter import Rewriter, Tally


class Rewriting:
    def __init__(self, rules: Rules, engine: str | None = None, format: str | None = None) -> None:
        self.format = format or rules.program.format
        """What has to hold the result, if not the format that was read."""
        self._rules = rules.by_name()
        self._rewriter = Rewriter(rules.program, engine_named(engine))
        self._spelling = Spelling(rules=self._rules.values())

    def __call__(self, shard: Shard) -> Shard:
        self._spelling.see(shard)
        return self._rewriter.rewrite(converted(shard, self.format) if self.format else shard)

    def finish(self) -> dict[str, Tally]:
        """Warn of what no shard had, and return what became of each rule's matches."""
        warn(self._spelling.doubts())
        return {name: self._rewriter.tallies[rule] for name, rule in self._rules.items()}
