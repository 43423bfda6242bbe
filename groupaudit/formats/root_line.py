"""fairseq's manifests, whose first line is the folder at which the paths of the rows below it start."""

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.header import Header
from groupaudit.formats.sampling import sample_lines
from groupaudit.formats.table import ReadOptions

_PATH_STARTS = (b"/", b"./", b"../", b"~/")


def first_row_below_root(source: FileContent, options: ReadOptions) -> Header | None:
    """Give the first row of a file that opens with a lone folder, and has no header. For any other, give None."""
    if not source.head(max(map(len, _PATH_STARTS))).startswith(_PATH_STARTS):
        return None
    root, *rows = sample_lines(source, options)
    if len(root.cells) > 1 or not rows:
        return None
    if not all(row.delimiter == "\t" and row.cells[-1].isdecimal() for row in rows):
        return None
    if not options.columns:
        raise AuditError(
            f"{source.path} starts with a folder and has no header, as fairseq's manifests do",
            f"Name its columns, as in {options.columns_option} path,frames.",
        )
    # Only the width and the delimiter are the row's. The rows start where the folder's line ends.
    return Header(rows[0]._replace(last_line=root.last_line, end=root.end), below_title=False, is_first_row=True)
