"""The asset that writes the signature file for users. As its one writer, it publishes it whole or not at all."""

from splicesig.assets.definition import asset
from splicesig.assets.discovery.signature import TRAINING_PATIENTS, locked_signature, signature, source_of
from splicesig.assets.validation.added_value import clinical_models
from splicesig.identity.training_patients import SUFFIX
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import to_json
from splicesig.signature.risk import Combined


@asset(by="signature", group_name="report", deps=[signature, clinical_models])
def signature_file(step: Step) -> Result:
    """One JSON file that can score any patient: the locked signature, with its model beside the covariates."""
    locked, models = locked_signature(step), step.find(clinical_models)
    # A signature that came as a file keeps the model that it came with.
    if models and models.record.get("for_file") and source_of(step) != "file":
        locked = locked.model_copy(update={"combined": Combined(**models.record["for_file"])})
    files = {f"signatures/{step.signature}.json": to_json(locked).encode()}
    if (patients := step.read(signature).file(TRAINING_PATIENTS)).exists():
        files[f"signatures/{step.signature}{SUFFIX}"] = patients.read_bytes()
    return Result(files=files)
