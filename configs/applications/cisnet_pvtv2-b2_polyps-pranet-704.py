# Polyps in PraNet's packaging, with its own training set and five test sets.
_base_ = ["cisnet_pvtv2-b2_polyps-704.py"]

train_dataloader = dict(dataset=dict(sets=["PraNet"]))
test_dataloader = dict(
    dataset=dict(
        sets=["PraNet-Kvasir", "PraNet-ClinicDB", "CVC-300", "CVC-ColonDB", "ETIS-LaribPolypDB"]
    )
)
