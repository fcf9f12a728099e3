from django.apps import AppConfig
from django.db.backends.signals import connection_created


class AnnotationsConfig(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        from annotations.domain.database import detect_pooler

        connection_created.connect(detect_pooler)
