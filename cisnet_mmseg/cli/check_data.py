"""``cisnet check-data``."""

import argparse
from pathlib import Path

import numpy as np

from ..data.audit import Audit, audit
from ..data.copies import group_copies
from ..data.layouts import COUNTS, WHOLE
from ..data.naming import check_excluded
from ..data.options import DataOptions
from ..data.pairing import pair_folders
from ..data.pairs import LEAVE_OUT, NO_OBJECTS, Pairing, Source, describe
from ..data.root import DataRoot
from ..data.splits import ONE_SCENE, OWN_DATA_HOLDOUT, hold_out_own
from ..errors import InputError, listing, printable
from ..io.atomic import write_atomically
from ..io.images import read_image
from ..parallel import default_workers
from ..reports.sheet import Tile, check_sheet, draw_sheet, overlay
from .data_options import add_data_arguments, add_holdout_arguments, data_options
from .options import add_overwrite_argument

TILES = 8

#: (set, split): a summary line and the pairs
Found = dict[tuple[str, str], tuple[str, Pairing]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", nargs="?", help="the same as --data-root")
    add_data_arguments(parser)
    add_holdout_arguments(parser)
    parser.add_argument(
        "--sheet",
        type=Path,
        default=Path("work_dirs/contact_sheet.png"),
        metavar="FILE",
        help="the contact sheet, a PNG (default: %(default)s)",
    )
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> int:
    data = data_options(args)
    found = _own(args, data) if data.images else _under_root(args, data)
    pairs = (pair for _, pairing in found.values() for pair in pairing.pairs)
    folders = {Path(file).parent for p in pairs for file in p.pictures}
    if args.sheet.resolve().parent in {folder.resolve() for folder in folders}:
        raise InputError(f"{args.sheet} would lie among the data. Give --sheet another folder.")

    check_sheet(args.sheet, args.overwrite)

    audits, errors = {}, 0
    for key, (summary, pairing) in found.items():
        audits[key] = audit(pairing, default_workers())
        errors += sum(map(len, pairing.errors.values()))
        _say(summary, *pairing.remarks(most=20), *_contents(audits[key]))
        _say("", *(f"ERROR {text}" for text in describe(pairing.errors, most=errors)))

    _say(*_copies(found))
    if data.images and not errors and not any(any(a.object_shares) for a in audits.values()):
        _say(f"ERROR {NO_OBJECTS}")
        errors += 1

    if rows := [(" ".join(key), _tiles(a)) for key, a in audits.items() if a.pairs]:
        write_atomically(args.sheet, draw_sheet(rows))
        _say(f"Wrote {args.sheet}")
    _say(f"Errors: {errors:,}. {LEAVE_OUT}" if errors else "No errors.")
    return 1 if errors else 0


def _own(args: argparse.Namespace, data: DataOptions) -> Found:
    source = Source(Path(args.images), Path(args.masks), options=data.labels)
    pairing = pair_folders(source, args.exclude)
    check_excluded(set(args.exclude) - pairing.excluded, [Path(args.images)])
    summary = f"{len(pairing.pairs):,} pairs in {args.images} and {args.masks}"
    if not (share := OWN_DATA_HOLDOUT if args.holdout is None else args.holdout):
        return {("own", "train"): (summary, pairing)}
    pairing.pairs, held = hold_out_own(pairing.pairs, share, args.holdout_by or "scene")
    if not held:
        return {("own", "train"): (f"{summary}\nWARNING {ONE_SCENE}", pairing)}
    return {
        ("own", "train"): (f"{summary}\n{len(pairing.pairs):,} for training", pairing),
        ("own", "held-out"): (f"{len(held):,} held out", Pairing(held)),
    }


def _under_root(args: argparse.Namespace, data: DataOptions) -> Found:
    root = DataRoot(args.root or args.data_root or "data", data.labels)
    found: Found = {}
    names = args.sets or [*COUNTS, *root.own]
    for name in names:
        for split in ("train", "val", "test"):
            if part := root.load(name, split, args.exclude):
                if split == "test" and WHOLE in COUNTS.get(name, {}):  # said under `train`
                    part.pairing = Pairing(part.pairing.pairs)
                found[name, split] = part.summary, part.pairing
    absent = [name for name in names if not any(key[0] == name for key in found)]
    if args.sets and absent:
        splits = {name: next(iter(COUNTS.get(name, ["test"]))) for name in absent}
        raise InputError("\n".join(root.expected(name, split) for name, split in splits.items()))
    if not found:
        raise InputError(
            f"No known set is under {root.path}. Name the place with --data-root, or your own "
            f"folders with --images and --masks. Known sets:{listing(COUNTS)}"
        )
    check_excluded(args.exclude, [root.path])
    if absent:
        _say(f"Not under {root.path}: {', '.join(absent)}\n")
    return found


def _contents(result: Audit) -> list[str]:
    if not result.pairs:
        return []
    shares = np.array(result.object_shares)
    lines = []
    if shares.any():
        low, median, high = np.percentile(shares[shares > 0], [0, 50, 100])
        lines.append(f"Objects cover {low:.2%} to {high:.2%} of an image, median {median:.2%}")
    if empty := np.count_nonzero(shares == 0):
        lines.append(f"Images with no object: {empty:,}")
    if ignored := np.count_nonzero(result.ignored_shares):
        most = max(result.ignored_shares)
        lines.append(f"Images with ignored pixels: {ignored:,}, up to {most:.2%} of an image")
    if shares.mean() > 0.6:
        lines.append("WARNING The objects fill most of the images. Are the masks inverted?")
    return lines


def _copies(found: Found) -> list[str]:
    """Lists the groups of near-copies, and the test images that have one among training images."""
    every = [(pair, key) for key, (_, pairing) in found.items() for pair in pairing.pairs]
    every.sort(key=lambda item: item[0].name)
    groups, shared = [], []
    for indices in group_copies([pair.image for pair, _ in every]):
        if len(members := [every[i] for i in indices]) == 1:
            continue
        names = ", ".join(pair.name for pair, _ in members[:5]) + ", ..." * (len(members) > 5)
        sides = " and ".join(dict.fromkeys(" ".join(key) for _, key in members))
        groups.append(f"{len(members):,} images in {sides}: {names}")
        if trained := [
            f"{pair.image} ({key[0]} train)" for pair, key in members if key[1] == "train"
        ]:
            shared += [
                f"{pair.image} ({' '.join(key)}) is like {trained[0]}"
                for pair, key in members
                if key[1] != "train"
            ]
    heading = "WARNING Test images with a near-copy that is trained on, which flatters the scores"
    return [
        *describe({"Groups of copies and near-copies": groups} if groups else {}),
        *(
            describe({heading: shared}, len(shared))
            if shared
            else ["No test image is like a training image."]
        ),
    ]


def _tiles(result: Audit) -> list[Tile]:
    """Pairs from the smallest object to the largest."""
    by_size = np.argsort(result.object_shares)
    picks = by_size[np.unique(np.linspace(0, len(by_size) - 1, TILES).astype(int))]
    pairs = [result.pairs[i] for i in picks]
    return [(printable(p.name), overlay(read_image(p.image), p.read_mask())) for p in pairs]


def _say(*paragraphs: str) -> None:
    for line in "\n".join(paragraphs).split("\n"):
        print(printable(line))
