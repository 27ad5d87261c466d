"""The formats that predictions can be written in. A writer is imported only when it is used."""

import pkgutil
import re
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ssp.core.errors import InputError
from ssp.storage.files import PathLike, plain_suffix

if TYPE_CHECKING:
    from ssp.write.formats.writer import Writer


class Format(NamedTuple):
    """A format's name, its writer in this package, and what its files can hold.

    ``one_protein``: a file holds one protein, so many need a folder.
    ``repeats``: such files may still follow one another on standard output.
    ``needs``: the track that a model must have, or ``letters`` for any track of letters.
    ``holds``: ``all`` tracks, only the ``first``, or the ``brief`` ones that a row of ``tsv`` has.
    ``options``: the keywords that its writer takes, and their values.
    """

    name: str
    writer: str
    suffixes: tuple[str, ...]
    binary: bool = False
    one_protein: bool = False
    repeats: bool = False
    needs: str = ""
    holds: Literal["all", "first", "brief"] = "all"
    options: tuple[tuple[str, str], ...] = ()

    def given(self, **values: str) -> Format:
        """With the values of those options that it takes."""
        return self._replace(options=tuple((name, values.get(name, value)) for name, value in self.options))

    def open(self, out: Any) -> Writer:
        return pkgutil.resolve_name(f"ssp.write.formats.{self.writer}")(out, **dict(self.options))


_DELIMITED, _COLOURED = (("delimiter", "\t"),), (("colour_by", ""),)
_FORMATS = (
    Format("tsv", "tsv:TsvWriter", (".tsv",), holds="brief"),
    Format("view", "view:ViewWriter", (".view.txt",)),
    Format("summary", "overviews:SummaryWriter", (".summary.tsv",), options=_DELIMITED),
    Format("segments", "overviews:SegmentsWriter", (".segments.tsv",), needs="letters", options=_DELIMITED),
    Format("fasta", "state_fasta:FastaWriter", (".fasta", ".fa", ".fas", ".faa"), needs="letters", holds="first"),
    Format("s4pred", "state_fasta:ThreeLineWriter", (".fas",), needs="letters", holds="first"),
    Format("csv", "residue_csv:CsvWriter", (".csv",)),
    Format("jsonl", "jsonl:JsonlWriter", (".jsonl", ".ndjson")),
    Format("hdf5", "hdf5:Hdf5Writer", (".h5", ".hdf5"), binary=True),
    Format("ss2", "ss2:Ss2Writer", (".ss2",), one_protein=True, needs="ss3", holds="first"),
    Format("horiz", "horiz:HorizWriter", (".horiz",), one_protein=True, repeats=True, needs="ss3", holds="first"),
    Format("gff3", "gff3:Gff3Writer", (".gff3", ".gff"), needs="letters"),
    Format("jalview", "jalview:JalviewWriter", (".jva", ".jalview")),
    Format("stockholm", "stockholm:StockholmWriter", (".sto", ".stk", ".stockholm"), needs="letters"),
    Format("a3m", "a3m:A3mWriter", (".a3m",), one_protein=True, needs="ss3", holds="first"),
    Format("pymol", "colouring:PymolWriter", (".pml",), options=_COLOURED),
    Format("chimerax", "colouring:ChimeraxWriter", (".cxc",), options=_COLOURED),
    Format("html", "html:HtmlWriter", (".html", ".htm")),
    Format("svg", "image:SvgWriter", (".svg",), one_protein=True),
    Format("png", "image:PngWriter", (".png",), binary=True, one_protein=True),
    Format("pdf", "image:PdfWriter", (".pdf",), binary=True, one_protein=True),
)
FORMATS = {format.name: format for format in _FORMATS}
_OTHER_FORMATS = re.compile(r"\.(json|bed|gtf|gbk?|embl|pdb|cif|dssp|fastq|fq|aln|pir)")


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def format_of(path: PathLike) -> Format:
    """The first format with the path's suffix, ignoring a compression's. A suffix that means nothing gives ``tsv``."""
    suffix = plain_suffix(path)
    if found := [format for format in _FORMATS if suffix in format.suffixes]:
        return found[0]
    if _OTHER_FORMATS.fullmatch(suffix):
        choices = ", ".join(
            dict.fromkeys(format.suffixes[0] for format in _FORMATS if format.suffixes[0].count(".") == 1)
        )
        raise InputError(f"cannot write {path}: ssp has no {suffix} format for predictions; choose from {choices}")
    return FORMATS["tsv"]
