"""``ssp cache``."""

from datetime import datetime

import click

from ssp.storage.cache import cache_usage, size_limit, trim_cache
from ssp.storage.locations import cache_folder


@click.command()
@click.option("--clear", is_flag=True, help="Delete all that no running job is using.")
def cache(clear: bool) -> None:
    """Show or clear what ssp keeps to save time.

    SSP_CACHE moves the folder, and SSP_CACHE_LIMIT, such as 50GB, bounds its size.
    """
    limit = size_limit()
    if clear:
        trim_cache(0)
    entries = cache_usage()
    click.echo(f"{cache_folder()}: {_megabytes(sum(entry.size for entry in entries))} of {_megabytes(limit)}")
    for last_used, size, folder in reversed(entries):
        day = datetime.fromtimestamp(last_used).astimezone().date()
        click.echo(f"{_megabytes(size):>12}  last used {day}  {folder.parent.name}/{folder.name}")
    if clear and entries:
        click.echo("These are in use or read-only, and were kept.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
