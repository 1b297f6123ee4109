"""``cisnet check-data``."""

import argparse
from pathlib import Path

import numpy as np

from ..data.audit import Audit, audit, copies
from ..data.layouts import COUNTS, WHOLE
from ..data.pairing import pair_folders
from ..data.pairs import LEAVE_OUT, Pairing, Source, describe
from ..data.root import DataRoot
from ..data.splits import OWN_DATA_HOLDOUT, hold_out
from ..errors import InputError, listing
from ..io.images import read_image
from ..parallel import default_workers
from ..reports.sheet import Tile, overlay, write_sheet
from ..reports.summary import printable
from .data_options import add_data_arguments, data_options

TILES = 8

#: (set, split): a summary line and the pairs
Found = dict[tuple[str, str], tuple[str, Pairing]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", nargs="?", help="the same as --data-root")
    add_data_arguments(parser)
    parser.add_argument("--sets", nargs="+", metavar="SET", help="only these (default: all found)")
    parser.add_argument(
        "--holdout", type=float, default=OWN_DATA_HOLDOUT, metavar="SHARE", help="as for `train`"
    )
    parser.add_argument(
        "--sheet",
        type=Path,
        default=Path("work_dirs/contact_sheet.png"),
        metavar="FILE",
        help="the contact sheet, a PNG (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    found = _own(args) if data_options(args).images else _under_root(args)
    pairs = (pair for _, pairing in found.values() for pair in pairing.pairs)
    if args.sheet.resolve().parent in {
        folder.resolve() for folder in {Path(f).parent for p in pairs for f in (p.image, p.mask)}
    }:
        raise InputError(f"{args.sheet} would lie among the data. Give --sheet another folder.")

    audits, errors = {}, 0
    for key, (summary, pairing) in found.items():
        audits[key] = audit(pairing, default_workers())
        errors += sum(map(len, pairing.errors.values()))
        _say(summary, *_contents(audits[key]), *describe(pairing.notes))
        _say("", *(f"ERROR {text}" for text in describe(pairing.errors, most=errors)))

    shared = [
        f"{test.image} ({' '.join(test_key)}) is {train.image} ({train_key[0]} train)"
        for train_key, train_audit in audits.items()
        for test_key, test_audit in audits.items()
        if train_key[1] == "train" != test_key[1]
        for test, train in copies(train_audit, test_audit)
    ]
    heading = "WARNING Test images that are also trained on, which flatters the scores"
    _say(
        *describe({heading: shared}, len(shared))
        if shared
        else ["No test image is a training image."]
    )

    if rows := [(" ".join(key), _tiles(a)) for key, a in audits.items() if a.pairs]:
        write_sheet(args.sheet, rows)
        _say(f"Wrote {args.sheet}")
    _say(f"Errors: {errors:,}. {LEAVE_OUT}" if errors else "No errors.")
    return 1 if errors else 0


def _own(args: argparse.Namespace) -> Found:
    pairing = pair_folders(Source(Path(args.images), Path(args.masks)), args.exclude)
    summary = f"{len(pairing.pairs):,} pairs in {args.images} and {args.masks}, layout two folders"
    if not args.holdout:
        return {("own", "train"): (summary, pairing)}
    pairing.pairs, held = hold_out(pairing.pairs, args.holdout)
    return {
        ("own", "train"): (f"{summary}\n{len(pairing.pairs):,} for training", pairing),
        ("own", "held-out"): (f"{len(held):,} held out", Pairing(held)),
    }


def _under_root(args: argparse.Namespace) -> Found:
    root = DataRoot(args.root or args.data_root or "data")
    found: Found = {}
    for name in args.sets or COUNTS:
        for split in ("train", "val", "test"):
            if part := root.load(name, split, args.exclude):
                if split == "test" and WHOLE in COUNTS.get(name, {}):  # said under `train`
                    part.pairing = Pairing(part.pairing.pairs)
                found[name, split] = part.summary, part.pairing
    absent = [name for name in args.sets or COUNTS if not any(key[0] == name for key in found)]
    if args.sets and absent:
        splits = {name: next(iter(COUNTS.get(name, ["test"]))) for name in absent}
        raise InputError("\n".join(root.expected(name, split) for name, split in splits.items()))
    if not found:
        raise InputError(
            f"No known set is under {root.path}. Name the place with --data-root, or your own "
            f"folders with --images and --masks. Known sets:{listing(COUNTS)}"
        )
    if absent:
        _say(f"Not under {root.path}: {', '.join(absent)}\n")
    return found


def _contents(result: Audit) -> list[str]:
    if not result.pairs:
        return []
    shares = np.array(result.object_shares)
    lines = ["Masks: " + ", ".join(f"{n:,} x {name}" for name, n in result.encodings.most_common())]
    if shares.any():
        low, median, high = np.percentile(shares[shares > 0], [0, 50, 100])
        lines.append(f"Objects cover {low:.2%} to {high:.2%} of an image, median {median:.2%}")
    if empty := np.count_nonzero(shares == 0):
        lines.append(f"Images with no object: {empty:,}")
    if shares.mean() > 0.6:
        lines.append("WARNING The objects fill most of the images. Are the masks inverted?")
    return lines


def _tiles(result: Audit) -> list[Tile]:
    """Pairs from the smallest object to the largest."""
    by_size = np.argsort(result.object_shares)
    picks = by_size[np.unique(np.linspace(0, len(by_size) - 1, TILES).astype(int))]
    pairs = [result.pairs[i] for i in picks]
    return [(printable(p.name), overlay(read_image(p.image), p.read_mask())) for p in pairs]


def _say(*paragraphs: str) -> None:
    for line in "\n".join(paragraphs).split("\n"):
        print(printable(line))
