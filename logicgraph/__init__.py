"""A logic rule engine for linguistic graphs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logicgraph.api.asp import to_asp as to_asp
    from logicgraph.api.auditing import Suspects as Suspects
    from logicgraph.api.auditing import audit as audit
    from logicgraph.api.charts import Chart as Chart
    from logicgraph.api.charts import chart as chart
    from logicgraph.api.checking import Violation as Violation
    from logicgraph.api.checking import Violations as Violations
    from logicgraph.api.checking import check as check
    from logicgraph.api.comparing import Comparison as Comparison
    from logicgraph.api.comparing import diff as diff
    from logicgraph.api.concordance import Concordance as Concordance
    from logicgraph.api.corpus import Corpus as Corpus
    from logicgraph.api.corpus import parse as parse
    from logicgraph.api.corpus import read as read
    from logicgraph.api.drawing import Pictures as Pictures
    from logicgraph.api.drawing import draw as draw
    from logicgraph.api.explaining import explain as explain
    from logicgraph.api.explaining import why as why
    from logicgraph.api.explaining import why_edited as why_edited
    from logicgraph.api.facts import query as query
    from logicgraph.api.indexing import index as index
    from logicgraph.api.learning import PlainRules as PlainRules
    from logicgraph.api.learning import learn as learn
    from logicgraph.api.match import Edge as Edge
    from logicgraph.api.match import Match as Match
    from logicgraph.api.match import Node as Node
    from logicgraph.api.matches import Matches as Matches
    from logicgraph.api.models import Model as Model
    from logicgraph.api.models import load_model as load_model
    from logicgraph.api.rules import Pattern as Pattern
    from logicgraph.api.rules import Rules as Rules
    from logicgraph.api.rules import load_rules as load_rules
    from logicgraph.api.rules import load_task as load_task
    from logicgraph.api.rules import parse_pattern as parse_pattern
    from logicgraph.api.rules import parse_rules as parse_rules
    from logicgraph.api.scoring import evaluate as evaluate
    from logicgraph.api.scoring import score_table as score_table
    from logicgraph.api.sentence import Sentence as Sentence
    from logicgraph.api.translating import translate as translate
    from logicgraph.api.validation import cross_validate as cross_validate
    from logicgraph.bridges.extensions import add_spacy_extensions as add_spacy_extensions
    from logicgraph.bridges.from_docs import from_spacy as from_spacy
    from logicgraph.bridges.from_docs import parse_files as parse_files
    from logicgraph.bridges.from_docs import parse_text as parse_text
    from logicgraph.bridges.networks import from_networkx as from_networkx
    from logicgraph.bridges.networks import to_networkx as to_networkx
    from logicgraph.bridges.to_docs import to_spacy as to_spacy
    from logicgraph.bridges.trees import from_nltk as from_nltk
    from logicgraph.bridges.trees import to_nltk as to_nltk
    from logicgraph.errors import AnnotationWarning as AnnotationWarning
    from logicgraph.errors import ClusterError as ClusterError
    from logicgraph.errors import ConversionWarning as ConversionWarning
    from logicgraph.errors import CorpusError as CorpusError
    from logicgraph.errors import FileError as FileError
    from logicgraph.errors import JoinWarning as JoinWarning
    from logicgraph.errors import LimitError as LimitError
    from logicgraph.errors import LogicGraphError as LogicGraphError
    from logicgraph.errors import ModelError as ModelError
    from logicgraph.errors import RefusalWarning as RefusalWarning
    from logicgraph.errors import RewriteError as RewriteError
    from logicgraph.errors import RuleError as RuleError
    from logicgraph.errors import SpellingWarning as SpellingWarning
    from logicgraph.errors import StaleIndexWarning as StaleIndexWarning
    from logicgraph.learning.scorers.latent_svm import LatentSVC as LatentSVC
    from logicgraph.output.transaction import transaction as transaction

# Each name is imported on first use, so that the command line starts without NumPy and Polars.
_EXPORTS = {
    "api.asp": "to_asp",
    "api.auditing": "Suspects audit",
    "api.charts": "Chart chart",
    "api.concordance": "Concordance",
    "api.checking": "Violation Violations check",
    "api.comparing": "Comparison diff",
    "api.corpus": "Corpus parse read",
    "api.drawing": "Pictures draw",
    "api.explaining": "explain why why_edited",
    "api.facts": "query",
    "api.indexing": "index",
    "api.match": "Edge Match Node",
    "api.matches": "Matches",
    "api.models": "Model load_model",
    "api.learning": "PlainRules learn",
    "api.rules": "Pattern Rules load_rules load_task parse_pattern parse_rules",
    "api.scoring": "evaluate score_table",
    "api.sentence": "Sentence",
    "api.translating": "translate",
    "api.validation": "cross_validate",
    "bridges.extensions": "add_spacy_extensions",
    "bridges.from_docs": "from_spacy parse_files parse_text",
    "bridges.networks": "from_networkx to_networkx",
    "bridges.to_docs": "to_spacy",
    "bridges.trees": "from_nltk to_nltk",
    "errors": "CorpusError FileError JoinWarning LimitError LogicGraphError ModelError"
    " ClusterError RewriteError RuleError AnnotationWarning SpellingWarning StaleIndexWarning"
    " ConversionWarning RefusalWarning",
    "learning.scorers.latent_svm": "LatentSVC",
    "output.transaction": "transaction",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:  # or type checkers would accept every misspelt name
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
