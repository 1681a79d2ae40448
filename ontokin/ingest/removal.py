"""Taking a source, a profile set or a collection out of the store."""

from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.errors import WouldLoseDataError
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation
from ontokin.store import attachments, generations


def remove(catalog: Catalog, name: str, holding: Holding, force: bool) -> int:
    """A source takes its profile sets with it. Returns how many links of the user's went."""
    key = catalog.generation(name, holding).key
    with catalog.writing() as session, catalog.progress.step(f"Removing {name}"):
        if key not in session.live:
            return 0
        sets = [one for one in session.live.values() if (Holding.SOURCE, one.source) == key]
        links = check_nothing_is_lost(session, session.live[key], sets, force)
        generations.switch(session.writer, leaving=[session.live[key], *sets])
    for profiles in sets:
        catalog.progress.note(f"Its profile set {profiles.name} went with it.")
    return links


def check_nothing_is_lost(session: WriteSession, generation: Generation, sets: list[Generation], force: bool) -> int:
    """`sets` would go with the generation. Returns how many links of the user's would."""
    attached = attachments.count(session.writer.connection, generation)
    losses = [f"the profile set {profiles.name}" for profiles in sets]
    if attached.links:
        losses.append(f"links that you made or added properties to ({attached.links:,})")
    if attached.nodes:
        losses.append(f"nodes that you gave labels or properties ({attached.nodes:,})")
    if losses and not force:
        raise WouldLoseDataError(
            f"Removing the {generation.holding} {generation.name!r} would also delete: {'; '.join(losses)}.",
            "Nothing was changed. Add --force to delete them; `ontokin backup FILE` keeps a copy first.",
        )
    return attached.links
