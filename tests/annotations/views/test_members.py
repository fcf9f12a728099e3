import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test import Client
from django.utils import timezone

from annotations.domain.accounts import member_invitations, members, passwords, users
from annotations.domain.accounts.projects import create_project
from annotations.domain.studies import launch
from annotations.models import Role
from qgeval.errors import QgevalError
from tests.bot import Bot

PHRASE = "another long phrase"
NEWCOMER = {"username": "maria", "new_password1": PHRASE, "new_password2": PHRASE}


def roles(project):
    return {one.user.username: one.role for one in members.members_of(project)}


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def at_once(*actions):
    """How many of the actions were not refused."""
    barrier = Barrier(len(actions))

    def run(action):
        barrier.wait()
        try:
            action()
        except (QgevalError, PermissionDenied):
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(actions)) as pool:
        return sum(pool.map(run, actions))


@pytest.fixture
def add_member(project):
    def add(name, role):
        return project.memberships.create(user=users.add_user(name), role=role)

    return add


@pytest.fixture
def invite(signed_in, project, mailoutbox):
    """Gives the link, from the page or else from the letter."""

    def send(role="editor", email=""):
        form = {"role": role, "email": email}
        page = signed_in.post(f"/projects/{project.pk}/members/", form, follow=True).text
        places = [page, *(letter.body for letter in mailoutbox)]
        (link,) = re.findall(r"http\S+/invitation/[\w-]+/", " ".join(places))
        return link

    return send


def test_a_newcomer_joins_by_a_link_that_works_once(invite, project, mailoutbox):
    link, client = invite(email="maria@example.org"), Client()
    assert client.get(link).status_code == 200
    assert client.post(link, NEWCOMER | {"new_password2": "different"}).status_code == 400
    assert client.post(link, NEWCOMER, follow=True).request["PATH_INFO"].startswith("/projects/")
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 404
    assert roles(project) == {"owner": Role.OWNER, "maria": Role.EDITOR}
    assert (User.objects.get(username="maria").email, mailoutbox) == ("", [])


def test_an_existing_account_signs_in_and_joins(invite, project):
    users.add_user("maria", PHRASE)
    link, client = invite("viewer"), Client()
    (sign_in,) = re.findall(r'href="(/sign-in/\?next=.*?)"', client.get(link).text)
    back = client.post(sign_in, {"username": "maria", "password": PHRASE}).url
    assert "Join as maria" in client.get(back).text
    assert "maria" not in roles(project)
    client.post(back)
    assert roles(project)["maria"] == Role.VIEWER


@pytest.mark.parametrize("name", ["maria", "MARIA", "ｍaria", "researcher"])
def test_a_link_opens_no_existing_account(invite, settings, name):
    settings.EMAIL_HOST = "127.0.0.1"
    passwords.set_address(users.add_user("maria"), "maria@example.org")
    before = list(User.objects.order_by("pk").values("username", "password", "email"))
    link, client = invite(email="maria@example.org"), Client()
    response = client.post(link, NEWCOMER | {"username": name, "email": "maria@example.org"})
    assert "name is taken" in response.text
    assert client.get("/account/").status_code == 302
    assert list(User.objects.order_by("pk").values("username", "password", "email")) == before


@pytest.mark.parametrize(
    ("typed", "kept", "letters"),
    [("Sent@example.org", "sent@example.org", 1), ("mine@example.org", "", 2), ("", "", 1)],
)
def test_a_new_account_takes_no_address_that_the_owner_chose(
    invite, settings, mailoutbox, typed, kept, letters
):
    settings.EMAIL_HOST = "127.0.0.1"
    link = invite(email="sent@example.org")
    assert "sent@" not in Client().get(link).text
    Client().post(link, NEWCOMER | {"email": typed})
    assert (User.objects.get(username="maria").email, len(mailoutbox)) == (kept, letters)


def test_a_letter_keeps_names_as_text(owner, settings, mailoutbox):
    settings.EMAIL_HOST = "127.0.0.1"
    project = create_project(owner, {"name": "Q&A <أسئلة>\nBcc: x"})
    member_invitations.invite_member(owner, project, {"email": "maria@example.org"})
    assert "Q&A <أسئلة>" in mailoutbox[0].body
    assert mailoutbox[0].recipients() == ["maria@example.org"]


def test_an_invitation_never_lowers_a_role_and_is_then_not_spent(invite, signed_in, project):
    link = invite("viewer")
    assert signed_in.post(link).status_code == 400
    assert roles(project) == {"owner": Role.OWNER}
    assert Client().get(link).status_code == 200


def test_an_invitation_ends(invite, signed_in, project):
    revoked = invite()
    signed_in.post(f"/invitations/{project.member_invitations.get().pk}/revoke/")
    expired = invite()
    project.member_invitations.update(expires_at=timezone.now())
    assert Client().get(expired).status_code == 404
    replaced, last = invite(email="maria@example.org"), invite(email="Maria@example.org")
    statuses = [Client().get(link).status_code for link in (revoked, replaced, last)]
    assert statuses == [404, 404, 200]


def test_a_former_owner_cannot_return_by_a_link_that_they_kept(owner, project, add_member):
    second = add_member("second", Role.OWNER).user
    _, link = member_invitations.invite_member(second, project, {"role": "owner"})
    members.set_role(owner, project, member=second, role=Role.EDITOR)
    assert client_of(second).post(link).status_code == 404


def test_roles_change_and_members_go(signed_in, project, add_member):
    maria, omar = add_member("maria", Role.VIEWER), add_member("omar", Role.VIEWER)
    signed_in.post(f"/members/{maria.pk}/role/", {"role": "editor"})
    signed_in.post(f"/members/{omar.pk}/role/", {"role": "king"})
    assert roles(project) == {"owner": Role.OWNER, "maria": Role.EDITOR, "omar": Role.VIEWER}
    assert client_of(omar.user).post(f"/members/{omar.pk}/remove/").url == "/"
    signed_in.post(f"/members/{maria.pk}/remove/")
    assert roles(project) == {"owner": Role.OWNER}
    assert client_of(maria.user).get(f"/projects/{project.pk}/").status_code == 404


def test_the_last_owner_stays(signed_in, owner, project, add_member):
    users.set_active(add_member("gone", Role.OWNER).user, False)
    own = project.memberships.get(user=owner).pk
    for action in ("role", "remove"):
        page = signed_in.post(f"/members/{own}/{action}/", {"role": "viewer"}, follow=True)
        assert "needs an owner" in page.text
    assert roles(project)["owner"] == Role.OWNER


@pytest.mark.parametrize("each_other", [False, True])
def test_of_two_owners_going_at_once_one_stays(transactional_db, owner, each_other):
    second = users.add_user("second")
    leaving, demoted = (second, owner) if each_other else (owner, second)
    for _ in range(5):
        project = create_project(owner, {"name": "Race"})
        project.memberships.create(user=second, role=Role.OWNER)
        done = at_once(
            lambda p=project: members.remove_member(owner, p, member=leaving),
            lambda p=project: members.set_role(second, p, member=demoted, role=Role.VIEWER),
        )
        assert (done, list(roles(project).values()).count(Role.OWNER)) == (1, 1)


def test_of_many_accepting_at_once_one_joins(transactional_db, owner, project):
    users.operator()
    token = member_invitations.invite_member(owner, project, {})[1].split("/")[-2]
    tries = [
        lambda name=f"user{n}": member_invitations.accept_as_newcomer(
            token, username=name, password=PHRASE
        )
        for n in range(6)
    ]
    assert at_once(*tries) == 1
    assert (len(roles(project)), User.objects.filter(username__startswith="user").count()) == (2, 1)


def test_a_removed_member_loses_the_invitations_to_their_address(owner, project, add_member):
    maria = add_member("maria", Role.VIEWER).user
    passwords.set_address(maria, "maria@example.org")
    member_invitations.invite_member(
        owner, project, {"email": "Maria@example.org", "role": "editor"}
    )
    members.remove_member(owner, project, member=maria)
    assert not project.member_invitations.exists()


@pytest.mark.parametrize("how", ["removed", "disabled"])
def test_a_former_members_preview_links_end(owner, project, launched, how):
    study, member = launched(), users.add_user("member")
    project.memberships.create(user=member, role=Role.VIEWER)
    preview = launch.preview_study(member, study)
    links = [f"/s/{preview.slug}/", Bot(preview).start().home]
    if how == "removed":
        members.remove_member(owner, project, member=member)
    else:
        users.set_active(member, False)
    assert [Client().get(link).status_code for link in links] == [404, 404]
    assert Client().get(f"/s/{study.slug}/").status_code == 200
