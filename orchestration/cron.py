"""Checking the cron expression and time zone of a study's `schedule:`."""

from zoneinfo import available_timezones

import dagster as dg

from splicesig.errors import InputError, suggest
from splicesig.study.study import Study


def check_schedule(study: Study) -> None:
    if study.timezone != "UTC" and study.timezone not in (known := available_timezones()):
        raise InputError(f"timezone: unknown zone '{study.timezone}'. {suggest(study.timezone, sorted(known))}")
    if study.schedule is not None:
        try:
            dg.ScheduleDefinition(job_name="any", cron_schedule=study.schedule)
        except dg.DagsterInvalidDefinitionError:
            raise InputError(
                f"schedule: '{study.schedule}' is not a cron expression. It has five fields: "
                '"0 2 * * *" is every night at 02:00.'
            ) from None
