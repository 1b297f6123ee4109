from .main import console

raise SystemExit(console())
