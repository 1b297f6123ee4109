"""The work behind ``cisnet review``: a survey's photos, decisions on them, training, exports."""

#: Inside the folder of outputs. It holds ``masks``, ``models`` and ``export``.
FOLDER = "cisnet-review"
