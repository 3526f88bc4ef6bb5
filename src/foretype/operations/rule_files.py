"""Making a collection's rules equal to those in a file."""

from dataclasses import dataclass
from itertools import filterfalse

from foretype.operations import rules
from foretype.operations.rules import Changed
from foretype.rules import document
from foretype.rules.rule import EVERY_COLLECTION, Rule
from foretype.store.workspace import Workspace


@dataclass(frozen=True)
class Applied:
    """What applying a file changed, or would change."""

    added: list[Changed]
    removed: list[Changed]
    kept: list[Rule]  # the rules for every collection that the file lacks, but that stay
    ended: list[Rule]  # the file's pins and redirects that were skipped, because they have ended


def apply(workspace: Workspace, content: bytes, name: str, *, preview: bool, everywhere: bool) -> Applied:
    """Add the file's rules, and remove the collection's others. If any rule in the file is bad, nothing changes.

    A rule for every collection is removed only if `everywhere` is true, since other collections may rely on it.
    """
    given, stored = document.read(content, workspace.collection, name), rules.listed(workspace)
    wanted, ended = list(filterfalse(document.has_ended, given)), list(filter(document.has_ended, given))

    def is_unwanted(rule: Rule) -> bool:
        return everywhere or rule.collection != EVERY_COLLECTION

    subjects = {rule.subject for rule in wanted}
    kept = [rule for rule in stored if rule.subject not in subjects and not is_unwanted(rule)]
    if preview:
        new, gone = rules.compare(stored, wanted, is_unwanted)
        return Applied([Changed(rule, []) for rule in new], [Changed(rule, []) for rule in gone], kept, ended)
    done = rules.change(workspace, wanted, is_unwanted)
    return Applied(done.added, done.removed, kept, ended)
