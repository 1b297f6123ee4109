# CAMO and BSDS500's scenes, for a frozen backbone: fixed views like those that the search takes.
# Views are smaller than the looks of a test, which halves the time that each takes.
_base_ = ["camo_views.py"]

from cisnet_mmseg import set_size

set_size(_base_, 448, tta=(392, 448, 518))

views = [
    dict(),
    dict(of="object", flip=True, far=0.2),
    dict(of="collage", night=0.2),
    dict(of="distractor", night=0.2, far=0.1),
    dict(of="object", rotate=180, night=0.3, far=0.35),
    dict(flip=True, zoom=(0.6, 1.6), aspect=1.4, rotate=25, night=0.2),
    dict(of="background", flip=True, night=0.25),
    dict(flip=True, zoom=(0.25, 0.6), aspect=1.4, rotate=15, night=0.15),
    dict(zoom=(0.9, 2.0), aspect=1.4, rotate=180),
    dict(of="collage", flip=True, far=0.1),
]

train_pipeline = [dict(type="SearchViews", size=336, views=views), dict(type="PackSegInputs")]

# Five are frames of DAVIS's goat video, and 00419 is a near-copy of one of CAMO's test images.
exclude = [f"CAMO/camourflage_{n:05}" for n in (419, 442, 509, 650, 764, 912)]
# A tenth is held out. The search's settings and the check's calibration were chosen on it.
train_dataloader = dict(
    dataset=dict(scenes=2, holdout=0.1, exclude=exclude, pipeline=train_pipeline)
)
