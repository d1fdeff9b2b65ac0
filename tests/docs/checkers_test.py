"""Tests that the page checker and the reference's extractor find each kind of error."""

import pathlib
import sys
import tempfile
import unittest

import check_pages

sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "scripts/reference"))
from declarations import Extractor


class DirectoryTest(unittest.TestCase):
    def setUp(self):
        self.root = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write_file(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path


class PageTest(DirectoryTest):
    def find_errors(self, readme):
        example = self.write_file("example.cpp", "int main() {\n  int count = 10;\n  use(get(1));  // run();\n}\n")
        self.write_file("docs/page.md", "# The `plan_*` rules\n\n## Limits\n\n## Limits\n")
        self.write_file("README.md", readme)
        return list(check_pages.find_errors(self.root, [example]))

    def test_valid_page_has_no_errors(self):
        links = "[a](docs/page.md#the-plan_-rules) [b](docs/page.md#limits-1)\n"
        for code in ("int count = 10;", "get(1)"):
            self.assertEqual(self.find_errors(f"{links}```cpp\n{code}\n```\n"), [])

    def test_each_error_is_reported_with_its_line(self):
        for text, message in [
            ("```cpp\nint count = 1\n```", "this code is in no tested example"),
            ("```cpp\net(1)\n```", "this code is in no tested example"),
            ("```cpp\nrun()\n```", "this code is in no tested example"),
            ("```c++\nint count = 10;\n```", "the language is 'c++'"),
            ("```\nint count = 10;\n```", "the language is ''"),
            ("    int count = 10;", "an indented code block"),
            ("![a](missing.svg)", "the link 'missing.svg' names no file"),
            ("[a](..)", "the link '..' names no file"),
            ("[a](docs/page.md#limits-2)", "the link 'docs/page.md#limits-2' names no heading"),
        ]:
            with self.subTest(text):
                (error,) = self.find_errors(f"[a](docs/page.md)\n\n{text}\n")
                self.assertIn(f"README.md:3: {message}", error)

    def test_unlinked_page_is_reported(self):
        self.assertEqual(self.find_errors(""), ["docs/page.md:1: no other page links to this page"])


class ExtractorTest(DirectoryTest):
    def extract(self, code, header="api.hpp"):
        prelude = "namespace blockfreq {\nnamespace detail { struct Impl {}; }\n\n"
        self.write_file(f"blockfreq/{header}", f"{prelude}{code}\n}}\n")
        extractor = Extractor(self.root / "blockfreq")
        extractor.add_unit(f"#include <blockfreq/{header}>", ["-std=c++20"])
        return extractor

    def test_public_members_are_extracted_without_bodies(self):
        extractor = self.extract(
            "/// A type.\nclass T {\n public:\n  /// Both.\n  explicit T(int a = {}) : x(a) {}\n"
            "  [[nodiscard]] int get() const { return x; }\n\n private:\n  int x;\n};"
        )
        self.assertEqual(extractor.violations, [])
        (entry,) = extractor.entries
        (member,) = entry.members
        self.assertEqual((entry.comment, member.comment), ("A type.", "Both."))
        self.assertEqual(member.signatures, ["explicit T(int a = {});", "int get() const;"])

    def test_each_violation_is_reported(self):
        for code, message in [
            ("void f();", "`f` has no /// comment"),
            ("/// F.\nvoid f();\n\nvoid g();", "`g` has no /// comment"),
            ("/// T.\nstruct T {\n  void f();\n};", "`T::f` has no /// comment"),
            ("template <class T>\nconstexpr int v = 0;", "`v` has no /// comment"),
            ("/// F.\ndetail::Impl f();", "`f` has the private name `detail::Impl`"),
            ("/// T.\nstruct T : detail::Impl {};", "`T` has the private name `detail::Impl`"),
            (
                "/// T.\nclass T {\n  struct A;\n public:\n  /// F.\n  A* f();\n};",
                "`T::f` has the private name `A`",
            ),
            (
                "/// T.\nclass T {\n  using A = detail::Impl;\n public:\n  /// F.\n  void f(A);\n};",
                "`T::f` has the private name `blockfreq::detail::Impl`",
            ),
        ]:
            with self.subTest(code):
                (violation,) = self.extract(code).violations
                self.assertIn(message, violation)

    def test_public_name_in_private_header_is_reported(self):
        (violation,) = self.extract("/// F.\nvoid f();", "detail/impl.hpp").violations
        self.assertIn("`f` is public, but in a private header", violation)


if __name__ == "__main__":
    unittest.main()
