"""Checks the Markdown pages: C++ is an excerpt of a built example, and each link has a target.

Usage: check_pages.py SOURCE_ROOT BUILD_ROOT
"""

import collections
import json
import pathlib
import re
import sys
import urllib.parse

from markdown_it import MarkdownIt

# A block in any other language is an error, so that C++ cannot escape the check under another tag.
OTHER_LANGUAGES = {"cmake", "console", "gdb", "ini", "llvm", "meson", "sh", "text"}
PARSER = MarkdownIt("commonmark").enable("table")


def normalize_code(code):
    """Whole lines, without indentation and blank lines, so that an excerpt is a substring."""
    return "\n" + "".join(f"{line.strip()}\n" for line in code.splitlines() if line.strip())


def is_excerpt(code, program):
    """Whether `code` is consecutive whole lines of `program`, or one whole call in it."""
    if re.fullmatch(r"[\w:.]+\([^;]*\)\s*", code):
        statements = " ".join(re.sub("//.*", "", program).split())
        return bool(re.search(r"(?<![\w:.])" + re.escape(" ".join(code.split())), statements))
    return bool(code.strip()) and normalize_code(code) in program


def list_built_examples(source_root, build_root):
    """Returns the example sources that Meson compiles into a program that a test uses."""
    targets, tests = (
        json.loads((build_root / f"meson-info/intro-{kind}.json").read_text())
        for kind in ("targets", "tests")
    )
    tested_ids = {target_id for test in tests for target_id in test["depends"]}
    return {
        pathlib.Path(source).resolve()
        for target in targets
        if target["id"] in tested_ids
        for group in target["target_sources"]
        for source in group.get("sources", [])
        if pathlib.Path(source).resolve().is_relative_to(source_root / "examples")
        or pathlib.Path(source).resolve().is_relative_to(source_root / "tools")
    }


def list_anchors(tokens):
    """Returns the anchors that GitHub gives the headings."""
    counts = collections.Counter()
    anchors = set()
    for opening, inline in zip(tokens, tokens[1:]):
        if opening.type == "heading_open":
            title = "".join(child.content for child in inline.children)
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            anchors.add(f"{slug}-{counts[slug]}" if counts[slug] else slug)
            counts[slug] += 1
    return anchors


def list_links(tokens):
    """Yields the line number and the URL of each link and image."""
    line = 1
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        for child in token.children or []:
            if child.type in ("link_open", "image"):
                yield line, child.attrs.get("href") or child.attrs.get("src", "")


def find_code_errors(tokens, programs):
    for token in tokens:
        if token.type == "code_block":
            yield token.map[0] + 1, "an indented code block must be fenced, with a language"
        elif token.type == "fence" and token.info in ("c", "cpp"):
            if not any(is_excerpt(token.content, program) for program in programs):
                yield token.map[0] + 1, f"this code is in no tested example:\n{token.content}"
        elif token.type == "fence" and token.info not in OTHER_LANGUAGES:
            expected = ", ".join(["c", "cpp", *sorted(OTHER_LANGUAGES)])
            yield token.map[0] + 1, f"the language is '{token.info}', expected one of {expected}"


def find_errors(source_root, example_paths):
    """Yields a message for each error in the pages under `source_root`."""
    # tests/packaging/check builds and runs the C example.
    example_paths = [*example_paths, *source_root.glob("examples/c/*.c")]
    programs = [normalize_code(path.read_text()) for path in example_paths]
    paths = [*source_root.glob("*.md"), *source_root.glob("docs/**/*.md")]
    pages = {path: PARSER.parse(path.read_text()) for path in sorted(paths)}
    anchors = {path: list_anchors(tokens) for path, tokens in pages.items()}
    linked_paths = set()
    for path, tokens in pages.items():
        # The reference has declarations, which its generator takes from the headers.
        is_generated = path.parent == source_root / "docs/reference"
        errors = [] if is_generated else list(find_code_errors(tokens, programs))
        for line, link in list_links(tokens):
            url = urllib.parse.urlsplit(link)
            if url.scheme:
                continue
            target = (path.parent / urllib.parse.unquote(url.path)).resolve() if url.path else path
            if target != path:
                linked_paths.add(target)
            if not target.exists() or not target.is_relative_to(source_root):
                errors.append((line, f"the link '{link}' names no file of the project"))
            elif url.fragment and url.fragment not in anchors.get(target, ()):
                errors.append((line, f"the link '{link}' names no heading of {target.name}"))
        for line, message in errors:
            yield f"{path.relative_to(source_root)}:{line}: {message}"
    for path in pages:
        if path.parent != source_root and path not in linked_paths:
            yield f"{path.relative_to(source_root)}:1: no other page links to this page"


def main():
    source_root, build_root = (pathlib.Path(argument).resolve() for argument in sys.argv[1:])
    errors = find_errors(source_root, list_built_examples(source_root, build_root))
    sys.exit("\n".join(errors) or 0)


if __name__ == "__main__":
    main()
