ENOUGH: int
FIRST_FALLBACK_TIER: int
MOST_EDITS: int

def edits_for(typed: str) -> int: ...
