from django.test import Client

from annotations.models import Project


def test_the_operator_manages_accounts(run):
    run("user", "add", "maria")
    run("user", "email", "maria", "not an address", code=1)
    run("user", "email", "maria", "maria@example.org")
    form = dict.fromkeys(("new_password1", "new_password2"), "a long phrase")
    client = Client()
    page = client.get(run("user", "reset", "Maria")).url
    assert "Your password is set" in client.post(page, form, follow=True).text
    run("user", "disable", "researcher", code=1)
    run("user", "disable", "maria")
    assert run("user", "list").endswith("maria\tdisabled\tmaria@example.org")
    assert client.get("/account/").status_code == 302
    run("user", "disable", "maria", "--undo")
    assert Client().get(run("user", "link", "maria")).url == "/"


def test_the_operator_manages_a_project(run):
    run("project", "create", "First")
    project = Project.objects.get()
    run("user", "add", "maria")
    assert "needs an owner" in run("user", "revoke", "researcher", project.pk, code=1)
    run("user", "grant", "maria", project.pk, "owner")
    run("user", "revoke", "researcher", project.pk)
    link = run("project", "invite", project.pk, "--role", "viewer")
    number = project.member_invitations.get().pk
    assert run("project", "members", project.pk).startswith(
        f"maria\towner\ninvitation {number}\tviewer"
    )
    run("project", "uninvite", number)
    assert Client().get(link).status_code == 404
    run("project", "rename", project.pk, "Second")
    run("project", "delete", project.pk, typed="First\n", code=1)
    run("project", "delete", project.pk, typed="Second\n")
    assert not Project.objects.exists()
