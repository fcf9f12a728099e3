"""Opens every route of the instance in QGEVAL_HOME for its first ids, and prints those that work.

An error in any of them ends the run.
"""

import re

from django.test import Client

from harness.routes import routes
from qgeval.cli.platform import start


def main():
    user = start()
    from annotations.domain.accounts import users
    from annotations.domain.rating import tokens
    from annotations.models import Rater, Study

    client = Client(headers={"Authorization": f"Token {users.issue_token(user)}"})
    client.defaults["SERVER_NAME"] = "localhost"
    client.force_login(user)
    keys = {
        "r": [tokens.token_of(rater.key) for rater in Rater.objects.all()],
        "s": [study.slug for study in Study.objects.all()],
    }
    for route in routes():
        for key in keys.get(route.split("/")[0], range(1, 6)) if "<" in route else [""]:
            address = "/" + re.sub("<.+?>", "1", re.sub("<.+?>", str(key), route, count=1))
            response = client.get(address)
            response.getvalue()
            assert response.status_code < 500, address
            if response.status_code == 200:
                print(address)


if __name__ == "__main__":
    main()
