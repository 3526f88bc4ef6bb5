"""Routes that export a collection's rules as a TOML file, and apply such a file."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from foretype.admin.context import Collection
from foretype.admin.rules import ChangedRule, StoredRule
from foretype.admin.transfers import FILE_BODY, Upload
from foretype.operations import rule_files, rules
from foretype.rules import document

router = APIRouter(prefix="/api/v1/rules", tags=["rules"])


@dataclass
class Applied:
    """What applying a file changed, or would change. `kept` has the rules for every collection that it lacks."""

    added: list[ChangedRule]
    removed: list[ChangedRule]
    kept: list[StoredRule]
    ended: list[StoredRule]  # the pins and redirects that were skipped, because they have ended


@router.get("/export")
def export_rules(workspace: Collection) -> Response:
    return Response(document.written(rules.listed(workspace)), media_type="application/toml")


@router.post("/apply", openapi_extra=FILE_BODY)
def apply_rules(workspace: Collection, file: Upload, preview: bool = False, every_collection: bool = False) -> Applied:
    """Make the rules equal to a file's. A rule for every collection is removed only with `every_collection`."""
    done = rule_files.apply(workspace, file.read_bytes(), file.name, preview=preview, everywhere=every_collection)
    added, removed = (
        [ChangedRule.of(each.rule, cautions=each.cautions) for each in some] for some in (done.added, done.removed)
    )
    return Applied(added, removed, list(map(StoredRule.of, done.kept)), list(map(StoredRule.of, done.ended)))
