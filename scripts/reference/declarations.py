"""Extracts the public declarations and their comments from a translation unit, with libclang.

A declaration is public if it is in namespace `blockfreq` outside `detail`, and accessible. It must
be in a public header, name no private type, and have a `///` comment above it or a `///<` comment
after it. Declarations that follow a commented one without a blank line share its comment. The comment
of a type may stand for its fields, enumerators, member aliases and special members, and for the
members of the standard range and iterator protocols.
"""

import bisect
import dataclasses
import pathlib
import re
from collections.abc import Iterator, Sequence

from clang import cindex  # type: ignore[import]

Kind = cindex.CursorKind
CLASS_KINDS = {
    Kind.CLASS_DECL,
    Kind.STRUCT_DECL,
    Kind.UNION_DECL,
    Kind.CLASS_TEMPLATE,
    Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
}
TYPE_KINDS = CLASS_KINDS | {Kind.ENUM_DECL}
ALIAS_KINDS = {Kind.TYPE_ALIAS_DECL, Kind.TYPE_ALIAS_TEMPLATE_DECL, Kind.TYPEDEF_DECL}
FUNCTION_KINDS = {
    Kind.FUNCTION_DECL,
    Kind.FUNCTION_TEMPLATE,
    Kind.CXX_METHOD,
    Kind.CONSTRUCTOR,
    Kind.DESTRUCTOR,
    Kind.CONVERSION_FUNCTION,
}
# libclang reports a variable template as unexposed.
VALUE_KINDS = {Kind.VAR_DECL, Kind.FIELD_DECL, Kind.ENUM_CONSTANT_DECL, Kind.UNEXPOSED_DECL}
DOCUMENTED_KINDS = TYPE_KINDS | ALIAS_KINDS | FUNCTION_KINDS | VALUE_KINDS | {Kind.CONCEPT_DECL}

HIDDEN_ACCESS = (cindex.AccessSpecifier.PRIVATE, cindex.AccessSpecifier.PROTECTED)
PROTOCOL_MEMBERS = set(
    "begin end size empty operator* operator-> operator++ operator== operator!= operator=".split()
)
OMITTED_SPECIFIERS = re.compile(
    r"\[\[(nodiscard|maybe_unused)\]\]|\bBLOCKFREQ_(INLINE|NOINLINE|COLD)\b|\binline\b"
)


@dataclasses.dataclass
class Entry:
    """One comment, with the declarations that share it."""

    header: str
    names: list[str]
    signatures: list[str]
    comment: str
    members: list["Entry"]


class SourceFile:
    """The text and the tokens of one header."""

    def __init__(self, unit: cindex.TranslationUnit, path: str) -> None:
        self.text = pathlib.Path(path).read_bytes()
        self.lines = [line.strip() for line in self.text.decode().splitlines()]
        tokens = list(unit.get_tokens(extent=unit.get_extent(path, (0, len(self.text)))))
        self.offsets: list[int] = [token.location.offset for token in tokens]
        self.spellings: list[str] = [token.spelling for token in tokens]

    def get_signature(self, cursor: cindex.Cursor, terminators: set[str]) -> str:
        """Returns the text up to the first of `terminators` that follows the name."""
        start = cursor.extent.start.offset
        index = bisect.bisect_left(self.offsets, cursor.location.offset)
        depth = 0
        while depth > 0 or self.spellings[index] not in terminators:
            depth += self.spellings[index] in ("(", "{")
            depth -= self.spellings[index] in (")", "}")
            index += 1
        text = self.text[start : self.offsets[index]].decode()
        text = OMITTED_SPECIFIERS.sub("", re.sub(r"//.*", "", text))
        return " ".join(text.split())

    def has_body(self, function: cindex.Cursor) -> bool:
        """libclang cannot tell, since it skips the bodies."""
        return self.get_signature(function, {"{", ";"}) != self.get_signature(function, {";"})

    def get_comment(self, cursor: cindex.Cursor) -> tuple[str, bool]:
        """Returns the comment of `cursor`, and whether a blank line precedes it."""
        comment_lines: list[str] = []
        index = cursor.extent.start.line - 2
        while self.lines[index].startswith(("//", "#")):
            if re.match("///(?!<)", self.lines[index]):
                comment_lines.insert(0, self.lines[index][4:])
            if self.lines[index] == "#else":
                while not self.lines[index].startswith("#if"):
                    index -= 1
            index -= 1
        if "///<" in self.lines[cursor.extent.end.line - 1]:
            comment_lines += re.findall("///< (.*)", cursor.raw_comment or "")
        return "\n".join(comment_lines), not self.lines[index]


def get_qualified_name(cursor: cindex.Cursor) -> str:
    """The name within `blockfreq`, without the versioned inline namespace."""
    name: str = re.sub(r"(?<=\w)<.*", "", cursor.spelling)
    if cursor.spelling.startswith("operator"):
        name = cursor.spelling
    elif is_specialization(cursor):
        name = re.sub(r"blockfreq::|(?<=<) ::|, void(?=>$)", "", cursor.displayname)
    parent = cursor.semantic_parent
    if parent is None or re.fullmatch(r"blockfreq|v\d+_\d+_\d+", parent.spelling):
        return name
    return name if parent.kind == Kind.TRANSLATION_UNIT else f"{get_qualified_name(parent)}::{name}"


def is_specialization(cursor: cindex.Cursor) -> bool:
    return cursor.kind == Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION or (
        cursor.kind in CLASS_KINDS and cursor.get_num_template_arguments() > 0
    )


def needs_comment(cursor: cindex.Cursor) -> bool:
    if cursor.kind == Kind.CONSTRUCTOR:
        return not (
            cursor.is_default_constructor()
            and cursor.is_default_method()
            or cursor.is_copy_constructor()
            or cursor.is_move_constructor()
        )
    if cursor.spelling in PROTOCOL_MEMBERS or cursor.kind in ALIAS_KINDS:
        return bool(cursor.lexical_parent.kind == Kind.NAMESPACE)
    return cursor.kind not in (Kind.DESTRUCTOR, Kind.ENUM_CONSTANT_DECL, Kind.FIELD_DECL)


class Extractor:
    """Collects `entries` and rule `violations` for the headers under `include_directory`."""

    def __init__(self, include_directory: pathlib.Path) -> None:
        self.include_directory = include_directory.resolve()
        self.entries: list[Entry] = []
        self.violations: list[str] = []
        self.sources: dict[str, SourceFile] = {}

    def add_unit(self, source: str, arguments: Sequence[str]) -> None:
        """Parses `source`, and adds the headers that no earlier unit included."""
        unit = cindex.Index.create().parse(
            "reference.cpp",
            [*arguments, f"-I{self.include_directory.parent}"],
            [("reference.cpp", source)],
            cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
        )
        errors = [str(item) for item in unit.diagnostics if item.severity >= item.Error]
        if errors:
            raise SystemExit("the headers do not parse:\n" + "\n".join(errors))
        known_headers = set(self.sources)
        cursors = [
            cursor
            for cursor in self.list_namespace_members(unit.cursor)
            if self.get_header(cursor) not in known_headers
        ]
        self.entries += self.make_entries(cursors)

    def get_header(self, cursor: cindex.Cursor) -> str:
        path = pathlib.Path(cursor.location.file.name).resolve()
        return path.relative_to(self.include_directory).as_posix()

    def list_namespace_members(self, scope: cindex.Cursor) -> Iterator[cindex.Cursor]:
        is_global = scope.kind == Kind.TRANSLATION_UNIT
        for cursor in scope.get_children():
            if cursor.kind == Kind.NAMESPACE:
                if cursor.spelling == "blockfreq" if is_global else cursor.spelling != "detail":
                    yield from self.list_namespace_members(cursor)
            elif (not is_global or cursor.spelling == "GraphTraits") and cursor.semantic_parent:
                # A member function that is defined here is documented in its class.
                if cursor.kind in TYPE_KINDS or cursor.semantic_parent.kind not in CLASS_KINDS:
                    if not get_qualified_name(cursor).startswith("detail::"):
                        yield cursor

    def report(self, cursor: cindex.Cursor, problem: str) -> None:
        location = f"include/blockfreq/{self.get_header(cursor)}:{cursor.location.line}"
        self.violations.append(f"{location}: `{get_qualified_name(cursor)}` {problem}")

    def get_source(self, cursor: cindex.Cursor) -> SourceFile:
        header = self.get_header(cursor)
        if header not in self.sources:
            self.sources[header] = SourceFile(cursor.translation_unit, cursor.location.file.name)
        return self.sources[header]

    def make_signature(self, cursor: cindex.Cursor, private_types: set[str]) -> str:
        source = self.get_source(cursor)
        if cursor.kind in TYPE_KINDS:
            # The base of a specialization of GraphTraits only implements the documented traits.
            terminators = {"{", ":"} if is_specialization(cursor) else {"{"}
        elif cursor.kind in FUNCTION_KINDS:
            terminators = {"{", ":", ";"}
        else:
            terminators = {",", "}"} if cursor.kind == Kind.ENUM_CONSTANT_DECL else {";"}
        signature = source.get_signature(cursor, terminators)

        is_computed = cursor.kind in VALUE_KINDS or (
            cursor.kind in ALIAS_KINDS and re.search(r"\b(typename|decltype|\w+_t<)", signature)
        )
        if is_computed and "detail::" in signature:
            signature = source.get_signature(cursor, {"=", "{", ";"}) + " = /* unspecified */"
        # An alias can hide the namespace, so the canonical type is checked too.
        type_name = "" if cursor.kind in TYPE_KINDS else cursor.type.get_canonical().spelling
        private_name = re.search(r"detail::[\w:]+", signature) or re.search(
            r"(?<!typename )blockfreq::detail::[\w:]+\b(?![(<\w:])", type_name
        )
        names = [private_name[0]] if private_name else []
        names += sorted(private_types.intersection(re.findall(r"(?<![:\w])\w+", signature)))
        if names:
            self.report(cursor, f"has the private name `{names[0]}` in its signature")
        return signature + ("," if cursor.kind == Kind.ENUM_CONSTANT_DECL else ";")

    def make_entries(self, cursors: Sequence[cindex.Cursor]) -> list[Entry]:
        entries: list[Entry] = []
        previous = None
        private_types: set[str] = set()
        commented = {
            cursor.get_usr()
            for cursor in cursors
            if cursor.kind in FUNCTION_KINDS and self.get_source(cursor).get_comment(cursor)[0]
        }
        for cursor in cursors:
            if cursor.access_specifier in HIDDEN_ACCESS:
                if cursor.kind in TYPE_KINDS | ALIAS_KINDS:
                    private_types.add(cursor.spelling)
                previous = None
                continue
            if cursor.kind == Kind.FRIEND_DECL:
                cursor = next(cursor.get_children(), cursor)
                if cursor.kind not in FUNCTION_KINDS or not self.get_source(cursor).has_body(cursor):
                    continue
            if cursor.kind not in DOCUMENTED_KINDS or cursor.spelling[:1] in ("", "<"):
                continue
            if cursor.kind in TYPE_KINDS and not cursor.is_definition():
                continue
            header = self.get_header(cursor)
            comment, follows_blank_line = self.get_source(cursor).get_comment(cursor)
            if not comment and cursor.kind in FUNCTION_KINDS and cursor.get_usr() in commented:
                continue  # Another declaration of this function has the comment.
            if header.startswith("detail/"):
                if not is_specialization(cursor):
                    self.report(cursor, "is public, but in a private header")
                continue

            name = get_qualified_name(cursor)
            signature = self.make_signature(cursor, private_types)
            has_members = cursor.kind in TYPE_KINDS and not is_specialization(cursor)
            if (
                previous is not None
                and not (comment or follows_blank_line or has_members)
                and cursor.kind != Kind.ENUM_CONSTANT_DECL
            ):
                previous.names.append(name)
                previous.signatures.append(signature)
            else:
                members = self.make_entries(list(cursor.get_children())) if has_members else []
                entries.append(Entry(header, [name], [signature], comment, members))
                previous = None if has_members else entries[-1]
            if not entries[-1].comment and needs_comment(cursor):
                self.report(cursor, "has no /// comment")
        return entries
