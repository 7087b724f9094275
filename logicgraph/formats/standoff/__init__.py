"""Stand-off annotations, as brat and the BioNLP shared tasks write them."""

from logicgraph.formats.base import FolderCodec
from logicgraph.formats.standoff.documents import cut
from logicgraph.formats.standoff.reader import parse
from logicgraph.formats.standoff.writer import write_files

CODEC = FolderCodec(cut=cut, parse=parse, write=write_files, names_subfolders=True)
