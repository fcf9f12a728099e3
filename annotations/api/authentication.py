from django.contrib.auth.models import User
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotations.domain.accounts.users import user_of_token


class TokenAuthentication(authentication.TokenAuthentication):
    """Looks tokens up by their digests, since DRF's own table would store them as they are."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = user_of_token(key)
        if user is None:
            raise AuthenticationFailed("This token is not valid.")
        return user, None
