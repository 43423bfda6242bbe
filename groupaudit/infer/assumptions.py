"""Open the inputs, and add the options that they make plain: their fields, their sides, a join and a person."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from groupaudit.build.stated import all_columns
from groupaudit.build.tables import FOLD, SIDE, TableStack, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.table import LINE_COLUMN
from groupaudit.infer.files.choosing import is_damaged_table
from groupaudit.infer.files.families import Family, naming_fields, roles_of, set_aside
from groupaudit.infer.files.opening import Reading, open_members, read_options, read_table
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.files.side_columns import find_side_column
from groupaudit.infer.identities.candidates import name_columns, sample_of
from groupaudit.infer.identities.name_pieces import person_piece
from groupaudit.infer.joining import find_joins
from groupaudit.infer.words import FOLDS, KEYS, ROW_IDS, SIDES, convention, has_a_person, is_key
from groupaudit.model.interpretation import Answer, Question, answer
from groupaudit.model.ladder import SetAside
from groupaudit.model.names import HELD_OUT, column_name
from groupaudit.spec.audit import AuditSpec, amended, names_in
from groupaudit.spec.config import refuse_stray_configs
from groupaudit.spec.parse import parse_members

_LEAST_TO_BRING_A_KEY = 2


class OpenedInputs:
    """The manifest and the membership tables. What is sure is assumed, and what is only likely raises a Question."""

    def __init__(self, spec: AuditSpec, *, has_sides: bool, may_assume: bool) -> None:
        self.spec = spec
        """With all that was assumed."""
        self.assumed: Answer = ()
        if not spec.manifests:
            raise AuditError("No manifest was given", "Name one, or set `manifest` in groupaudit.toml.")
        self.reading = Reading(spec.manifests, spec, read_options(spec), has_sides=has_sides)
        refuse_stray_configs(spec, [file.path for file in self.reading.set_aside])
        self._members = open_members(spec)
        if may_assume and not spec.positions:
            self._assume_fields()
            self._assume_sides()
            self._assume_join(least=_LEAST_TO_BRING_A_KEY)
            self._assume_person()
            if not spec.names_keys and not any(map(is_key, self._columns)):
                self._assume_join(least=1)
            self._ask_about_further_join()

    @property
    def stacks(self) -> list[TableStack]:
        """The manifest, and then a stack for each `--members`."""
        return [self._manifest, *self._members]

    @property
    def set_aside(self) -> list[SetAside]:
        """The files that were found and are not read."""
        joined = {table.path for table in tables_of(self._members)}
        return [file for file in self.reading.set_aside if file.path not in joined]

    @property
    def _manifest(self) -> TableStack:
        return self.reading.stack(read_options(self.spec))

    @property
    def _columns(self) -> list[str]:
        return [*all_columns(self.stacks), *(derivation.name for derivation in self.spec.derivations)]

    @property
    def _sideless_tables(self) -> list[Family]:
        return [family for family in self.reading.aside if not (family.has_named_sides or family.is_media)]

    def _assume(self, guesses: Answer) -> None:
        self.assumed += guesses
        self.spec = amended(self.spec, guesses)

    def _ask(self, cause: str, remedy: str, answers: Iterable[Answer]) -> Question:
        return Question(cause, remedy, answers=[self.assumed + own for own in answers])

    def _assume_fields(self) -> None:
        """An option that names a column of a list, or joins it, takes its lines whole."""
        lead = self.reading.lead
        if self.spec.columns or self.spec.id:
            return
        names = [name for table in lead.first.opened()[:1] for name in table.names]
        if not any(map(lead.first.options.mentions, [*names, LINE_COLUMN])) and not (self.spec.members and names):
            self._assume(naming_fields(lead.fields))
        named = [source for source in self._manifest.inputs if not source.table.bare]
        if 0 < len(named) < len(self._manifest.inputs) and not named[0].has("id"):
            self._assume(answer("--id", Sample(named).id_columns[:1], "the bare lists hold ids like these"))

    def _assume_sides(self) -> None:
        manifest = self._manifest
        stated = self.spec.sides
        is_named = any(convention(column.rpartition(".")[2], SIDES + FOLDS) for column in self._columns)
        if stated.sides or stated.fold or is_named or manifest.has(SIDE) or manifest.has(FOLD):
            return
        column = find_side_column(Sample(manifest.inputs))
        if column and column.is_sure:
            self._assume(column.guesses)
        elif column:
            cause = f"The sides of {manifest.name} may be in {column.guesses[0].value.partition(':')[0]}"
            raise self._ask(cause, "Name their column with --split or --fold.", [column.guesses])

    @property
    def _lacks_a_key(self) -> bool:
        """True if a stated key is in no table, or if none is stated and no column is a person's."""
        columns = set(self._columns)
        if self.spec.names_keys:
            return any(columns.isdisjoint(map(column_name, names_in(key))) for key in self.spec.key + self.spec.seen)
        is_recorded = any(table.recorded for table in self._manifest.tables)
        return not is_recorded and not has_a_person(columns)

    def _assume_join(self, *, least: int) -> None:
        """Join the one table of the folder that has the listed ids. `least` is what it must bring."""
        tables = self._sideless_tables
        if self._members or not tables or not self._lacks_a_key:
            return
        readable = [family for family in tables if family.parts]
        joins = find_joins(sample_of(self._manifest), readable, self.spec.id)
        joins = [join for join in joins if join.brings >= least or self.spec.names_keys]
        if not joins:
            for family in filter(is_damaged_table, tables):
                family.first.tables(read_options(self.spec))  # It may be the table, so its error is raised.
            return
        lacks_train = not self.spec.sides.rest and roles_of(self.reading.read) <= set(HELD_OUT)
        rest = answer("--rest", ["train"] if lacks_train else [], "no file lists the training rows")
        answers = [join.guesses + rest for join in joins]
        best, *others = joins
        has_rival = any(join.brings == best.brings for join in others)
        if has_rival or lacks_train or not best.is_sure:
            answers.append(set_aside(tables, self.reading.read, "no table says whose the rows are"))
            table = parse_members(best.guesses[0].value).data
            cause = f"{table} may say whose the rows of {self._manifest.name} are"
            raise self._ask(cause, "Name the membership table with -m, and its id with --id.", answers)
        self._assume(answers[0])
        self._members = open_members(self.spec)

    def _ask_about_further_join(self) -> None:
        """Ask about a table of people that is joined to a membership table, as lesions.csv is to images.csv."""
        if not (self._members and self._lacks_a_key):
            return
        for family in self._sideless_tables:
            if not has_a_person(family.sample.columns):
                continue
            links = [column for column in family.sample.id_columns if column in self._columns]
            if links:
                joined = answer("--members", [f"{path}:{links[0]}" for path in family.paths], "it names the people")
                unjoined = set_aside([family], self.reading.read, "its people may be shared")
                cause = f"{family} may say whose each {links[0]} is"
                raise self._ask(cause, "Add it with -m PATH:COLUMN, or name the keys with --key.", [joined, unjoined])

    def _assume_person(self) -> None:
        if not self._lacks_a_key:
            return
        samples = list(map(sample_of, self.stacks))
        examples = [column for column in self.spec.content if not convention(column, ROW_IDS)]
        for sample in samples:  # The examples name no one, and may be most of the file.
            sample.columns = [column for column in sample.columns if column not in examples]
        for column, names in name_columns(samples).items():
            piece = person_piece(names)
            if piece and convention(piece.word, KEYS):
                evidence = "this piece of each name starts with a word for a person"
                self._assume(answer("--derive", [f"{piece.word}={column}:{piece.pattern}"], evidence))
                return

    @contextmanager
    def asking_how_to_join(self) -> Iterator[None]:
        """If a table that `-m` names cannot be joined as it stands, offer the join that its values suggest."""
        try:
            yield
        except Question as question:
            spec = self.spec
            if len(spec.members) == 1 and not (spec.id or spec.member_tables[0].name or spec.members_columns):
                options = read_options(spec)
                fields = options.columns or self.reading.lead.fields
                manifest = self.reading.stack(options._replace(columns=fields))
                table = read_table(spec.member_tables[0].data, spec, read_options(spec, for_members=True))
                for join in find_joins(sample_of(manifest), table.read, stated_id=None):
                    question.answers.append(self.assumed + naming_fields(fields) + join.guesses)
                    question.is_sure = join.is_sure
            if question.answers:
                raise
            raise AuditError(question.cause, question.remedy, quoted=question.quoted) from None
