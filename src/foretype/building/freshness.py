"""Building and publishing the fresh index.

The fresh index holds the phrases that have changed since the base was built, and masks their old entries in the base.
"""

import time
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from foretype.building import rule_sets
from foretype.building.policy import Policy
from foretype.building.rescoring import resume
from foretype.building.rounds import Rounds
from foretype.events.doubts import doubt
from foretype.index import Index, Phrase, Suggestion
from foretype.index.sharded import ShardedIndex
from foretype.index.write.builder import build as build_file
from foretype.learn.fresh import Outcome, is_trusted
from foretype.learn.searches.vouching import may_be_unit, runs_within
from foretype.learn.variants import Merger, may_merge
from foretype.learn.view import StoreView, read_view
from foretype.repository.manifest import Fresh, Manifest, Snapshot
from foretype.repository.repository import FRESH
from foretype.rules.blocklist import Blocklist
from foretype.rules.disguises import Disguises, disguised, scores_by_term
from foretype.rules.rule import RuleSet
from foretype.store import changes, proposals, rules
from foretype.store.workspace import Workspace
from foretype.text import identity
from foretype.text import key as key_of

# A trending phrase is scored again this many times in each trend window, so that its trend fades even if nobody
# searches for it. A higher number makes the fading smoother, but costs more work.
FADE_STEPS = 60


class FreshBuilder:
    """Keeps the fresh index of one base up to date.

    The builder keeps the fresh index's scored phrases in memory between rounds. So a round need not score them all
    again, but only those that are queued, for example because they have new searches.
    """

    def __init__(self, workspace: Workspace, snapshot: Snapshot, fresh: Fresh | None, *, at_once: bool) -> None:
        """Start from the published fresh index `fresh`, or from nothing if that is None.

        Commands pass `at_once=True`, so that one call to `catch_up` scores a large backlog. The control loop passes
        False, so that each call is short.
        """
        self._workspace, self._at_once, self._policy, self._rounds = workspace, at_once, Policy(workspace), Rounds()
        self._blocklist, self._stamp = Blocklist(RuleSet()), ""
        self._disguises = Disguises(self._blocklist, None)
        with workspace.store.reading() as connection:
            view = read_view(connection, workspace.collection)
            resumed = resume(workspace, view, snapshot, fresh)
            self._proposed, self._revision = proposals.read(connection, workspace.collection), view.revision
            if resumed.fresh and at_once:
                self._rounds.add(changes.since(connection, workspace.collection, resumed.fresh.revision))
            else:
                # Queue every change since the base, because the previous builder may have left some changes unscored.
                # Also queue the changes of the last `trend_seconds`, even if they are older than the base. Those
                # phrases may be trending, and a base never includes trends.
                lately = time.time() - workspace.settings.trend_seconds
                self._rounds.add(changes.since(connection, workspace.collection, snapshot.revision, lately))
        self._rescorer, self._masks, self._overlay = resumed.rescorer, resumed.masks, resumed.rescorer.overlay
        self._trending = {ident for ident, phrase in self._overlay.items() if getattr(phrase, "trending", False)}
        self._unclassified, self._flagged = set[str](), set[str]()
        # A change to the rules or the products can let a proposal be shown, so the proposals are then scored again.
        # This is the pair (rules' version, products' version) at the time when they were last queued for that. It is
        # None if they are due to be queued, which happens only `FADE_STEPS` times in each trend window.
        self._vouched_under: object = None
        self._next_fading = 0.0
        # True if the reference weight has changed since the base was built, as when a collection gets its first
        # products. Every score must then be rescaled, so the control loop builds a new base.
        self.needs_new_units = False

    @property
    def is_idle(self) -> bool:
        """Whether this builder has nothing to do until the store changes."""
        return not (self._rounds or self._trending or self._unclassified or self._vouched_under is None)

    def also_score(self, idents: Iterable[str]) -> None:
        """Queue these phrases for the next round, as urgently as if the owner had changed them."""
        self._rounds.add((key_of(ident), ident, None) for ident in idents)

    def catch_up(self) -> bool:
        """Score one round of changed phrases, and return whether the fresh index needs to be written again.

        That is so if the round changed the index's phrases or masks, or if the rules have changed. One call may leave
        phrases in the queue (see `Rounds.next`).
        """
        workspace, collection = self._workspace, self._workspace.collection
        with workspace.store.reading() as connection:
            stamp = rules.stamp(connection, collection)
            if different := stamp != self._stamp:
                self._blocklist = rule_sets.blocklist(connection, collection)
                self._disguises = Disguises(self._blocklist, self._rescorer.base.language)
            view = read_view(connection, collection)
            self._rounds.add(changes.since(connection, collection, self._revision))
            self._revision = view.revision
            self.needs_new_units = not self._rescorer.scale.fits(view.reference_weight)
            self._add_without_events(view, stamp)
            changed = self._rounds.next(view, at_once=self._at_once)
            outcomes = self._rescore(view, changed) if changed else {}
        shown = {ident: outcome.phrase for ident, outcome in outcomes.items() if outcome.phrase}
        screened = self._policy.screen(shown, lambda ident: self._is_served(ident, outcomes[ident]))
        if screened.reasons.keys() - self._flagged:
            rule_sets.publish(workspace)  # a flagged phrase must not be composed either
            self._flagged.update(screened.reasons)
        self._propose(outcomes)
        self._rounds.finish(changed)
        self._stamp, self._unclassified = stamp, set(screened.unclassified)
        for ident, outcome in outcomes.items():
            outcome.phrase = None if ident in screened.reasons else outcome.phrase
            different |= self._take(ident, outcome)
        return different

    def write(self) -> Fresh | None:
        """Write the fresh index to the repository without publishing it. Return None if it would be empty."""
        if not self._overlay:
            return None
        base, in_order = self._rescorer.base, self._unblocked()
        if any(map(may_merge, in_order)):
            in_order = Merger.of(in_order, base.language, self._rescorer.decisions).all_merged(in_order)
        return _write(self._workspace, base, in_order, self._masks.values(), self._revision, self._blocklist.digest)

    def _unblocked(self) -> list[Phrase]:
        """Return the phrases of the overlay in order of identity, less those that are blocked, even in disguise."""
        phrases = {ident: phrase for ident in sorted(self._overlay) if (phrase := self._overlay[ident])}
        rules = {ident: rule for ident in phrases if (rule := self._blocklist.blocking(ident))}
        scores = scores_by_term([(rule.text, phrases.pop(ident).weight) for ident, rule in rules.items()])
        scores |= {term: max(score, scores.get(term, 0)) for term, score in self._rescorer.scale.blocked_scores.items()}
        return [
            phrase
            for ident, phrase in phrases.items()
            if not ((like := self._disguises.suspected(ident, phrase)) and disguised(like, phrase.weight, scores))
        ]

    def _add_without_events(self, view: StoreView, stamp: str) -> None:
        """Queue the phrases that need scoring again even without new searches.

        These are the phrases that the classifier failed on, the trending phrases (because trends fade), and the
        proposals (if the rules or the products have changed).
        """
        self.also_score(self._unclassified)
        again, vouched_under = set[str](), (stamp, view.products_stamp)
        if time.monotonic() >= self._next_fading:
            self._next_fading = time.monotonic() + self._workspace.settings.trend_seconds / FADE_STEPS
            again |= self._trending
            if vouched_under != self._vouched_under:
                again.update(filter(may_be_unit, self._proposed))
            self._vouched_under = vouched_under
        elif vouched_under != self._vouched_under:
            self._vouched_under = None if self._proposed else vouched_under
        self._rounds.add((key_of(ident), ident, 1) for ident in again)

    def _rescore(self, view: StoreView, changed: list[tuple[str, str]]) -> dict[str, Outcome]:
        """Score the changed phrases, and then any proposals that they affect.

        When a trusted phrase appears or disappears, each proposal that occurs inside it is scored again. For example,
        adding "red wool scarf" can vouch for the proposal "wool scarf".
        """
        outcomes = self._rescorer.rescore(view, changed, self._blocklist.blocking)
        flipped = [
            ident
            for ident, each in outcomes.items()
            if is_trusted(each.phrase) != is_trusted(self._overlay.get(ident, each.in_base))
        ]
        if affected := runs_within(self._proposed - outcomes.keys(), flipped):
            shown = {ident: each.phrase for ident, each in outcomes.items()}
            again = [(key_of(ident), ident) for ident in affected]
            outcomes |= self._rescorer.rescore(view, again, self._blocklist.blocking, shown)
        # A family of variants must be all in one index, so bring in the rest of each changed phrase's family.
        new = (each for ident, each in outcomes.items() if ident not in self._overlay)
        relatives = {
            identity(text)
            for each in new
            if each.in_base is None or each.in_base.family
            for text in self._rescorer.variants_in_base(each)
        }
        if absent := [
            (key_of(ident), ident) for ident in relatives if ident not in outcomes and ident not in self._overlay
        ]:
            outcomes = self._rescorer.rescore(view, absent, self._blocklist.blocking) | outcomes
        for ident in relatives & outcomes.keys():
            outcomes[ident].has_variants = True
        return outcomes

    def _is_served(self, ident: str, outcome: Outcome) -> bool:
        return self._overlay.get(ident, outcome.in_base) is not None

    def _propose(self, outcomes: dict[str, Outcome]) -> None:
        """Store any new proposals among these outcomes, so that they appear in the review queue."""
        found = {ident: each.demand.score for ident, each in outcomes.items() if each.is_proposal and each.demand}
        if found.keys() - self._proposed:
            with self._workspace.store.writing() as connection:
                proposals.add(connection, self._workspace.collection, found, self._revision)
                self._proposed = proposals.read(connection, self._workspace.collection)

    def _take(self, ident: str, outcome: Outcome) -> bool:
        """Put one newly scored phrase into the fresh index in memory, and return whether the index changed."""
        if ident not in self._masks and self._rescorer.adds_nothing(outcome):
            # The base from Spark already has this phrase with this score, so leave the phrase out of the fresh index.
            # Such a base is rarely rebuilt, so the fresh index would otherwise grow without limit.
            return False
        different = self._overlay.pop(ident, None) != outcome.phrase
        if outcome.in_base is not None and ident not in self._masks:
            self._masks[ident], different = outcome.in_base, True
        if outcome.phrase is not None or ident in self._masks:
            self._overlay[ident] = outcome.phrase
        self._trending.discard(ident)
        if outcome.phrase is not None and "trend" in outcome.parts:
            self._trending.add(ident)
        return different


def _write(
    workspace: Workspace,
    base: Index | ShardedIndex,
    phrases: Iterable[Phrase],
    masked: Iterable[Suggestion],
    revision: int,
    rules_digest: str,
) -> Fresh:
    # A phrase in the head, or in an unsharded base, is masked by its number in that file. A phrase in a shard is masked
    # by its text, which the reader removes from the shard's results.
    positions, texts = [], []
    for each in masked:
        if isinstance(base, Index) or base.outranks_the_shards(each):
            positions.append(each.phrase)
        else:
            texts += sorted(_shown_as(each))
    notes = msgspec.msgpack.encode(texts) if texts else b""
    index = Index(build_file(phrases, base.language, masks=positions, notes=notes))
    file = workspace.repository.add(workspace.collection, index, FRESH)
    return Fresh(file, index.checksum, len(index), revision, time.time(), rules_digest)


def masks_for_held(workspace: Workspace, snapshot: Snapshot) -> Fresh | None:
    """Write the fresh index for a held snapshot, or return None if there is no phrase to mask.

    This index adds no phrases. It only masks the snapshot's phrases that came from searches and must not be shown:
    those that the owner has rejected, and those that look like personal data, links or markup and are not approved.
    Otherwise a rollback would bring them back.
    """
    with workspace.store.reading() as connection:
        view = read_view(connection, workspace.collection)
        decisions = view.decisions(view.numbers())

    def is_barred(ident: str) -> bool:
        return not decisions.verdicts[ident] if ident in decisions.verdicts else bool(doubt(ident, decisions.numbers))

    base = workspace.repository.open_base(workspace.collection, snapshot)
    masked = [
        each
        for each in base
        if each.source in ("searches", "browsers") and any(is_barred(identity(text)) for text in _shown_as(each))
    ]
    return _write(workspace, base, (), masked, view.revision, "") if masked else None


def _shown_as(found: Suggestion) -> set[str]:
    return {found.text, merged.family} if found.family and (merged := found.merged) else {found.text}


def publish(workspace: Workspace, base: Snapshot, fresh: Fresh | None, *, held: bool = False) -> Manifest:
    """Put the fresh index `fresh` in the manifest, and return the manifest.

    `fresh` was written for the snapshot `base`, and `held` says whether a rollback held `base` at that time.

    `fresh` is out of date if another snapshot is served by now, if a rollback has begun or ended, or if the manifest
    has a fresh index from a later revision. The manifest is then left as it is, and the file of `fresh` is deleted.
    """

    def change(manifest: Manifest) -> Manifest:
        if manifest.held != held or manifest.served != base:
            return manifest
        if fresh and manifest.fresh and manifest.fresh.revision > fresh.revision:
            return manifest
        return replace(manifest, fresh=fresh)

    manifest = workspace.repository.update(workspace.collection, change)
    if fresh and manifest.fresh != fresh:
        workspace.repository.discard(workspace.collection, fresh.file)
    return manifest


def refresh(workspace: Workspace, also: Iterable[str] = ()) -> None:
    """Update and publish the fresh index at once, for a command that has changed a few phrases.

    `also` gives the identities of any changed phrases that are not in the store's change log.
    """
    manifest = workspace.repository.manifest(workspace.collection)
    if manifest.served and manifest.held:
        publish(workspace, manifest.served, masks_for_held(workspace, manifest.served), held=True)
    elif manifest.served:
        builder = FreshBuilder(workspace, manifest.served, manifest.fresh, at_once=True)
        builder.also_score(also)
        builder.catch_up()
        publish(workspace, manifest.served, builder.write())
