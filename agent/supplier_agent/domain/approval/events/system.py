"""What can happen to keys, seals, rules, groups, lists and rates."""

from supplier_agent.domain.approval.events.base import Event


class KeyAdded(Event):
    """The first is signed by the key itself, and each later one by the key before it."""

    key_id: str
    public_key: str


class KeyRetired(Event):
    """Signed by the key that takes over."""

    key_id: str
    public_key: str


class Sealed(Event):
    """With the seals before it, it fixes the head of every chain."""

    number: int
    chains: int
    pages: tuple[str, ...]  # Stored files that list the heads that have moved since the last seal.
    since: str  # The next seal lists the heads from this time on.


class SealLost(Event):
    """A seal that was posted is not in this ledger, which must therefore be an older copy."""

    hash: str


class PolicyPublished(Event):
    version: str


class PackAdopted(Event):
    """An approved change put these files in force. From then on the policy folder is not followed."""

    files: str  # The hash of their listing, which includes the pack's cases.
    folder: str  # The version that the folder held then, so that a later edit of it can be told.


class ChangeEvent(Event):
    change: str  # Its id, such as C-1.


class ChangeProposed(ChangeEvent):
    kind: str
    base: str  # Names what was in force.
    blob: str
    summary: str
    reason: str
    at_once: bool = False  # It rerouted nothing, so it was published with no approval.


class ChangeApproved(ChangeEvent):
    comment: str = ""
    requests: tuple[str, ...] = ()  # The waiting requests whose route it changes.


class ChangeDeclined(ChangeEvent):
    comment: str


class ChangeWithdrawn(ChangeEvent):
    pass


class GroupObserved(Event):
    """A group's members differ from those last seen. A group that has left the settings has none."""

    group: str
    members: tuple[str, ...]


class ListLoaded(Event):
    """The content of a sanctions list changed."""

    source: str
    list_date: str
    hash: str
    entries: int


class RatesFetched(Event):
    """The European Central Bank's rates of one day, as it published them."""

    date: str
    per_euro: dict[str, str]
