"""Serves the commands that choose, set up and check a model."""

from __future__ import annotations

from geoai_qgis.engine.doctor import diagnose
from geoai_qgis.engine.models.listing import list_models
from geoai_qgis.engine.models.status import find_model, try_model
from geoai_qgis.protocol.commands.models import Diagnose, FindModel, ListModels, ModelNames, TryModel

HANDLERS = {
    ListModels: lambda command, host: ModelNames(list_models(command.profile, command.key)),
    FindModel: lambda command, host: find_model(command.profile),
    TryModel: lambda command, host: try_model(command.profile, command.key, host),
    Diagnose: lambda command, host: diagnose(command.settings),
}
