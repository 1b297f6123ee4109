"""``cisnet test``."""

import argparse
from pathlib import Path
from typing import Any

from cisnet_core.errors import InputError
from cisnet_core.shipped import find_checkpoint

from .runs import add_run_arguments, datasets, launch, load_config, skip_training_images


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or a shipped config's name")
    parser.add_argument("checkpoint", nargs="?", help="not needed for small and base")
    parser.add_argument("--out", metavar="DIR", help="write 8-bit maps as DIR/<set>/<name>.png")
    parser.add_argument("--edges", metavar="DIR", help="write EAMNet's edge maps likewise")
    parser.add_argument("--report", metavar="DIR", help="write the tables and the HTML report")
    parser.add_argument("--tta", action="store_true", help="average over flips and scales")
    parser.add_argument("--show", action="store_true", help="show each prediction in a window")
    parser.add_argument("--show-dir", metavar="DIR", help="write each prediction over its image")
    parser.add_argument("--wait-time", type=float, default=2, help="seconds to show each")
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    checkpoint = find_checkpoint(args.checkpoint, args.config)
    cfg = load_config(args)
    cfg.load_from, cfg.resume = checkpoint, False
    cfg.train_dataloader = cfg.train_cfg = cfg.optim_wrapper = cfg.param_scheduler = None
    if args.images:
        for dataset in datasets(cfg, ("test_dataloader",)):
            dataset.holdout = 0.0
    skip_training_images(cfg, "test_dataloader")
    if args.show or args.show_dir:
        if "visualization" not in cfg.default_hooks:
            raise InputError("Set default_hooks.visualization=dict(type='CODVisualizationHook').")
        cfg.default_hooks.visualization.update(draw=True, show=args.show, wait_time=args.wait_time)
        if args.show_dir:
            cfg.visualizer.save_dir = args.show_dir
    if args.out:
        _metric(cfg, "--out", "CODMetric", "IoUMetric").output_dir = args.out
    if args.edges:
        if args.out and Path(args.edges).resolve() == Path(args.out).resolve():
            raise InputError("--edges and --out would write the same files. Give two folders.")
        _metric(cfg, "--edges", "CODMetric").edge_dir = args.edges
        cfg.model.test_cfg.edges = True
    if args.report:
        metric = _metric(cfg, "--report", "CODMetric")
        metric.report_dir = args.report
        metric.setdefault("method", Path(args.config).name.removesuffix(".py"))
    if args.tta:
        for dataset in datasets(cfg, ("test_dataloader",)):
            dataset.pipeline = cfg.tta_pipeline
        cfg.model = dict(cfg.tta_model, module=cfg.model)
    launch(cfg, "test")


def _metric(cfg: Any, flag: str, *types: str) -> Any:
    evaluator = cfg.test_evaluator
    metrics = evaluator if isinstance(evaluator, list) else [evaluator]
    for metric in metrics:
        if metric.type in types or (flag == "--out" and len(metrics) == 1):
            return metric
    raise InputError(f"{flag} needs {' or '.join(types)} in the config's test_evaluator.")
