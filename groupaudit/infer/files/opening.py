"""Open what the arguments name: files, folders, patterns and tables in memory."""

from collections.abc import Sequence

from groupaudit.build.layout import KeyLayout
from groupaudit.build.named_columns import stated_read_options
from groupaudit.build.stated_keys import key_of_aliases
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.infer.files.reading import Reading, read_arguments
from groupaudit.infer.words import KNOWN_NAMES
from groupaudit.spec.audit import AuditSpec, ManifestArgument
from groupaudit.spec.stray_configs import refuse_stray_configs


def read_manifests(spec: AuditSpec, *, has_sides: bool) -> Reading:
    """Decide which files of the manifest arguments are read, and how."""
    if not spec.inputs.manifests:
        raise AuditError("No manifest was given", "Name one, or set `manifest` in groupaudit.toml.")
    reading = read_arguments(spec.inputs.manifests, spec, read_options(spec), has_sides=has_sides)
    refuse_stray_configs(spec, [file.path for file in reading.set_aside])
    return reading


def open_members(spec: AuditSpec) -> list[TableStack]:
    """Open a stack for each `--members`."""
    options = read_options(spec, for_members=True)
    return [read_table(data, spec, options).stack(options) for data, _ in spec.inputs.members]


def open_aliases(spec: AuditSpec, keys: Sequence[KeyLayout]) -> dict[str, list[Table]]:
    """Open the alias tables, and sort them by the name of their key."""
    options = read_options(spec)._replace(columns=(), always_header=True)
    tables: dict[str, list[Table]] = {}
    for argument in spec.inputs.aliases:
        try:
            stack = read_table(argument.data, spec, options).stack(options)
        except AuditError as error:  # Who is who is sensitive, so an error never quotes an alias table.
            raise AuditError(error.cause, error.remedy) from None
        for table in stack.tables:
            tables.setdefault(key_of_aliases(argument, table, keys).name, []).append(table)
    return tables


def read_table(data: object, spec: AuditSpec, options: ReadOptions) -> Reading:
    """Read an argument that is one table, perhaps in several files."""
    return read_arguments([ManifestArgument(data)], spec, options, has_sides=False)


def read_options(spec: AuditSpec, *, for_members: bool = False) -> ReadOptions:
    """Give the readers what the options say, and the vocabulary."""
    return stated_read_options(spec, for_members=for_members)._replace(known=KNOWN_NAMES)
