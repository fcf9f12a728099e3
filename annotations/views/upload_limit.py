"""The limit on an upload's size, which Django applies to every request."""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import FileUploadHandler

from qgeval.errors import QgevalError
from qgeval.tables import limits


class UploadTooLarge(QgevalError, RequestDataTooBig):
    pass


class UploadLimit(FileUploadHandler):
    """Refuses an upload by its stated length, which is all that Django reads, before storing it."""

    def handle_raw_input(
        self,
        input_data: Any,
        META: Any,
        content_length: int,
        boundary: str,
        encoding: str | None = None,
    ) -> None:
        user = getattr(self.request, "user", None)
        if content_length > limits.FILE_BYTES:
            raise UploadTooLarge(f"An upload may hold {limits.FILE_BYTES / 1e9:g} GB in all.")
        # Django parses a form before it asks who sent it.
        if content_length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and not (user and user.pk):
            raise UploadTooLarge("Sign in before you upload files.")

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes:
        return raw_data

    def file_complete(self, file_size: int) -> None:
        return None
