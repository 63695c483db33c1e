#!/usr/bin/env python3
"""Prints docs/stdlib.md, from the declarations in stdlib/ and the comments on them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

STDLIB = Path(__file__).resolve().parent.parent / "stdlib"

OPENING = """\
# The standard library

All of this is in scope in every file. [Models](models.md) explains how spaces and settings are used, and
[the language](language.md#types) the parameters' types. This page is made by
`scripts/stdlib_reference.py > docs/stdlib.md`, and leaves out the helpers in `stdlib/`."""

# Of these kinds, the names with a capital are for the library's own use; but a space always has one.
OBJECT_HEADINGS = {
    "geometry": "Spaces",
    "feature": "Feature maps",
    "approximator": "Approximators",
    "mixer": "Mixers",
    "stage": "Other settings",
}
INNER_SPACES = re.compile(
    r"\w*Patch|\w+Path|Blankable|FoundLabels|GraphPiece|Histogram|Observed|Record|WeightedPoints|Wrapper"
)
FUNCTION_FILES = ["primitives", "elementary", "arrays", "matrices", "lists", "statistics", "weights"]

DECLARATION = re.compile(
    r"(?P<comment>(?:^//.*\n)*)^(?P<kind>geometry|feature|approximator|mixer|stage|fn|const) (?P<name>\w+)",
    re.MULTILINE,
)


@dataclass
class Declaration:
    file: str
    kind: str
    name: str
    parameters: str
    comment: str
    heading: str


def prose(comment: str) -> str:
    """Its first paragraph, without any table that follows."""
    return " ".join(re.split(r"^//(?:$|  )", comment, flags=re.MULTILINE)[0].replace("//", " ").split())


def parameters_at(text: str) -> str:
    """The brackets that the text starts with, if any."""
    depth = 0
    for end, letter in enumerate(text):
        depth += (letter == "(") - (letter == ")")
        if depth == 0:
            return text[: end + 1] if end else ""
    return ""


def declarations(path: Path) -> Iterator[Declaration]:
    text = path.read_text(encoding="utf-8")
    has_space = False
    for found in DECLARATION.finditer(text):
        parameters = parameters_at(text[found.end() :])
        rest = text[found.end() + len(parameters) :].partition("\n")[0]
        above = prose(found["comment"])
        # Among the primitives, a comment on a line of its own opens a group.
        heading, above = (above, "") if path.stem == "primitives" else ("", above)
        comment = prose(rest.partition(" // ")[2]) or above
        # A file is named for its first space, and opens by describing it.
        if found["kind"] == "geometry" and not has_space and not comment:
            comment = prose(text.partition("\n\n")[0])
        has_space |= found["kind"] == "geometry"
        parameters = " ".join(parameters.split())
        yield Declaration(path.stem, found["kind"], found["name"], parameters, comment, heading)


def is_for_users(declaration: Declaration) -> bool:
    if declaration.kind == "geometry":
        return not INNER_SPACES.fullmatch(declaration.name)
    return declaration.name[0].islower()


def link(file: str) -> str:
    return f"[`{file}.qas`](../stdlib/{file}.qas)"


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def main() -> None:
    found = [each for path in sorted(STDLIB.glob("*.qas")) for each in declarations(path)]
    print(OPENING)
    for kind, heading in OBJECT_HEADINGS.items():
        print(f"\n## {heading}\n\n| Name | Notes | In |\n| --- | --- | --- |")
        for each in sorted(found, key=lambda each: each.name.lower()):
            if each.kind == kind and is_for_users(each):
                print(row(f"`{each.name}{each.parameters}`", each.comment, link(each.file)))
    print("\n## Functions and constants")
    for file in FUNCTION_FILES:
        print(f"\n### {link(file)}\n\n| Name | Notes |\n| --- | --- |")
        for each in found:
            if each.file == file and each.kind in ("fn", "const"):
                if each.heading:
                    print(row("", f"**{each.heading}**"))
                print(row(f"`{each.name}{each.parameters}`", each.comment))


if __name__ == "__main__":
    main()
