"""``cisnet review``."""

import argparse
import threading
import webbrowser
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from ..io.outputs import check_writable
from ..review import FOLDER
from ..review.survey import Survey
from ..review.teacher import Teacher, model_in_use
from ..web.page import add_page
from ..web.service import Limits, make_app
from .listening import Listener, add_address_arguments
from .model_options import add_predictor_arguments, model_choice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, metavar="PHOTOS", help="a folder of photos and videos")
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="for your decisions. Results of `cisnet predict` in it are used",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    add_address_arguments(parser, 8765)
    add_predictor_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if not args.photos.is_dir():
        raise InputError(f"{args.photos} is not a folder. Check the path, and unpack any archive.")
    check_writable(folder := args.out / FOLDER)
    survey = Survey(args.photos, args.out, model_in_use(args.out, model_choice(args)))
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / ".lock", timeout=0))
        except Timeout:
            raise InputError(
                f"Another `cisnet review` is using {args.out}. Open its page, or stop it first."
            ) from None
        listener, teacher = Listener(args), Teacher(survey)
        app = make_app(survey.predictor, listener.token, Limits())
        add_page(app, survey, teacher)
        survey.start()
        stack.callback(survey.close)
        stack.callback(teacher.cancel)
        address = listener.address + f"?token={listener.token}" * bool(listener.token)
        print(f"The review page is at {address}  (Ctrl-C stops it)", flush=True)
        if not args.no_browser:  # a browser in the terminal would wait until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        listener.run(app)
