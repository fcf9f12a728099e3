"""Opens the rater's link in the arguments on the instance in QGEVAL_HOME, and rates to the end.

Before that it exports every launched study to `exports`, and the project to `project.zip`.
"""

import sys
from pathlib import Path

from qgeval.cli.platform import start


def main(link, out):
    user = start(broker=False)
    from django.conf import settings

    from annotations.domain.archives.moving import export_project
    from annotations.domain.results.export import write_export
    from annotations.models import Project, Study
    from tests.bot import Bot

    settings.ALLOWED_HOSTS.append("testserver")
    for study in Study.objects.exclude(state="draft"):
        write_export(study, out / f"exports/{study.pk}")
    export_project(user, Project.objects.get(), out / "project.zip", lambda done, total: None)
    study = Study.objects.get(pk=1)
    print(Bot(study).open(link).finish(2).code)
    write_export(study, out / "finished")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
