#!/usr/bin/env python3
"""Prints the changes in japicmp's XML reports that would break a program, and exits with 1 if there are any."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

UNDOCUMENTED = [
    line for line in Path(__file__).with_name("undocumented.txt").read_text().splitlines() if line and line[0] != "#"
]
# They are not public, but users call their public methods through a builder or a factory.
INHERITED_FROM = re.compile(r".*\.Immutable\w+\$Builder|.*JobFactory")


def was_visible(element: ElementTree.Element) -> bool:
    return any(each.get("oldValue") in ("PUBLIC", "PROTECTED") for each in element.findall("modifiers/modifier"))


def changes(element: ElementTree.Element) -> list[str]:
    return [
        change.get("type", "")
        for change in element.findall("compatibilityChanges/compatibilityChange")
        if "false" in (change.get("binaryCompatible"), change.get("sourceCompatible"))
        # The superclass's own entry names the method.
        and change.get("type") != "METHOD_REMOVED_IN_SUPERCLASS"
    ]


def breaks(report: str) -> Iterator[tuple[str, str]]:
    for owner in ElementTree.parse(report).iter("class"):
        name = owner.get("fullyQualifiedName", "")
        if was_visible(owner):
            for part in [owner, *owner.findall("superclass"), *owner.findall("interfaces/interface")]:
                yield from ((name, change) for change in changes(part))
        elif not INHERITED_FROM.fullmatch(name):
            continue
        for kind in ("method", "constructor", "field"):
            for member in owner.findall(f"{kind}s/{kind}"):
                if was_visible(member) or (member.get("changeStatus") == "NEW" and was_visible(owner)):
                    short = "new" if kind == "constructor" else member.get("name")
                    yield from ((f"{name}#{short}", change) for change in changes(member))


def main() -> int:
    found = [
        f"{name}: {change}"
        for report in sys.argv[1:]
        for name, change in breaks(report)
        if not any(re.fullmatch(rf"dev\.cvs\.{re.escape(spared)}([#$].*)?", name) for spared in UNDOCUMENTED)
    ]
    print(*found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
