"""Who may use each route. A route that is missing here fails the walk.

A line holds a route, with {a,b} for alternatives, then each method with the least that it takes.
After `on` comes the row that the route's id stands for, where that is not the usual one.

    anyone    no account
    token     the rater's token
    user      any account
    viewer, editor, owner    that role in the project

Any other method must be refused, or be treated as GET is.
"""

import re
from itertools import product

TABLE = """
health/                                           GET anyone
s/<slug>/                                         GET anyone  POST anyone
r/<token>/{,instructions/,leave/,<number>/}       GET token   POST token
t/<token>/{,instructions/,leave/,tasks/,<number>/} GET token   POST token
sign-in/{,reset/,invitation/<token>/}             GET anyone  POST anyone
sign-in/<user_id>/<token>/                        GET anyone
sign-in/reset/<user_id>/<token>/                  GET anyone  POST anyone
sign-in/address/<token>/                          GET user
sign-out/                                         POST user
{,account/,projects/import/}                      GET user    POST user

projects/<pk>/{,inputs/,systems/,scores/}         GET viewer
projects/<pk>/{trainings,studies,jobs,export}/    GET viewer
projects/<pk>/members/                            GET viewer  POST owner
projects/<pk>/{rename,delete,archive}/            GET owner   POST owner
members/<pk>/{role,remove}/                       POST owner
invitations/<pk>/revoke/                          POST owner
projects/<pk>/upload/{inputs,documents}/          GET editor  POST editor
projects/<pk>/upload/{items,scores,ratings}/      GET editor  POST editor
uploads/<pk>/                                     GET editor  POST editor
uploads/<pk>/discard/                             POST editor
projects/<pk>/systems/model/                      GET editor  POST editor
projects/<pk>/comparison/                         POST viewer
projects/<pk>/comparison/<name>                   GET viewer
projects/<pk>/{scores,trainings,studies}/new/     GET editor  POST editor
projects/<pk>/{systems/references,scores/delete}/ POST editor
projects/<pk>/questions/                          GET viewer
projects/<pk>/inputs/delete/                      POST editor
{inputs,systems,trainings,jobs}/<pk>/             GET viewer
{inputs/<pk>/correct,systems/<pk>/rename}/        GET editor  POST editor
{inputs,trainings}/<pk>/delete/                   POST editor
systems/<pk>/{compare,complete,delete}/           POST editor
jobs/<pk>/{cancel,retry}/                         POST editor
jobs/<pk>/archive.zip                             GET owner                on archive

studies/<pk>/{,raters/,remarks/}                  GET viewer
studies/<pk>/{export,datasheet}/                  GET viewer
studies/<pk>/preview/                             POST viewer
studies/<pk>/{pause,resume,close,open-all}/       POST editor
studies/<pk>/{clone,add-ratings}/                 POST editor
studies/<pk>/{launch,delete}/                     POST editor              on draft
studies/<pk>/design/                              GET viewer               on draft
studies/<pk>/design/{items,task,goal,workload,checks}/ GET editor  POST editor  on draft
studies/<pk>/design/{recruiting,wording}/         GET editor  POST editor  on draft
studies/<pk>/design/LISTS/                        POST editor              on draft
studies/<pk>/design/LISTS/{new,<index>}/          GET editor  POST editor  on draft
studies/<pk>/plan/                                GET viewer  POST editor  on draft
studies/<pk>/plan/<option>/                       POST editor              on draft
studies/<pk>/recruiting/                          GET editor  POST editor  on by_invitation
studies/<pk>/team/                                GET editor               on team
studies/<pk>/team/{add-annotator,reassign}/       GET editor  POST editor  on team
studies/<pk>/team/replace-link/                   POST editor              on team
studies/<pk>/adjudication/                        GET editor               on team
adjudications/<pk>/                               GET editor  POST editor
adjudications/<pk>/remove/                        POST editor
raters/<pk>/                                      GET editor  POST editor
studies/<pk>/reports/                             GET viewer  POST viewer
studies/<pk>/calibrations/                        GET viewer  POST editor  on imported
studies/<pk>/trainings/                           GET viewer  POST editor  on imported
studies/<pk>/preferences.jsonl                    GET viewer               on imported
{reports,calibrations}/<pk>/{,<name>}             GET viewer
reports/<pk>/delete/                              POST editor

PROLIFIC/                                         GET editor
PROLIFIC/token/                                   GET owner   POST owner
PROLIFIC/remove-token/                            POST owner
PROLIFIC/{estimate,draft,sync,take-over}/         POST editor
PROLIFIC/{publish,add-places,approve,top-up}/     POST editor
PROLIFIC/{options,link,bonus}/                    GET editor  POST editor
PROLIFIC/payments/<payment_id>/                   GET editor  POST editor
PROLIFIC/submissions/<name>/{return,reject}/      GET editor  POST editor

api/openapi.json                                  GET anyone
api/{account,presets}/                            GET user
api/account/token/                                POST user   DELETE user
api/{account/join,archives}/                      POST user
api/projects/                                     GET user    POST user
api/projects/<pk>/                                GET viewer  PATCH owner  DELETE owner
api/projects/<pk>/{export,members,items}/         GET viewer
api/projects/<pk>/inputs/                         GET viewer  DELETE editor
api/projects/<pk>/{metrics,jobs}/                 GET viewer
api/projects/<pk>/choices/                        GET editor
api/projects/<pk>/archive/                        POST owner
api/jobs/<pk>/archive.zip                         GET owner                on archive
api/members/<pk>/                                 PATCH owner DELETE owner
api/projects/<pk>/invitations/                    GET owner   POST owner
api/invitations/<pk>/                             DELETE owner
api/projects/<pk>/uploads/{,preview/}             POST editor
api/uploads/<pk>/                                 GET editor  PATCH editor DELETE editor
api/uploads/<pk>/import/                          POST editor
api/projects/<pk>/{systems,trainings,studies}/    GET viewer  POST editor
api/projects/<pk>/scores/                         POST editor DELETE editor
api/projects/<pk>/comparison/                     GET viewer  POST viewer
api/projects/<pk>/comparison/<name>               GET viewer
api/projects/<pk>/scores/cost/                    POST editor
api/{inputs,systems}/<pk>/                        GET viewer  PATCH editor DELETE editor
api/systems/<pk>/items/                           GET viewer
api/systems/<pk>/{complete,compare}/              POST editor
{,api/}trainings/<pk>/curves.pdf                  GET viewer
api/trainings/<pk>/                               GET viewer  DELETE editor
api/jobs/<pk>/                                    GET viewer
api/jobs/<pk>/{cancel,retry}/                     POST editor

api/studies/<pk>/                                 GET viewer  PATCH editor DELETE editor
api/studies/<pk>/{export,datasheet}/              GET viewer
api/studies/<pk>/{raters,remarks}/                GET viewer
api/studies/<pk>/preview/                         POST viewer
api/studies/<pk>/{pause,resume,close,open-all}/   POST editor
api/studies/<pk>/{clone,add-ratings}/             POST editor
api/studies/<pk>/launch/                          POST editor              on draft
api/studies/<pk>/plan/                            GET viewer  POST editor  on draft
api/studies/<pk>/plan/apply/                      POST editor              on draft
api/studies/<pk>/links/                           GET editor               on by_invitation
api/studies/<pk>/invitations/                     POST editor              on by_invitation
api/studies/<pk>/{team,adjudication}/             GET editor               on team
api/studies/<pk>/team/{add-annotator,reassign}/   POST editor              on team
api/studies/<pk>/team/replace-link/               POST editor              on team
api/adjudications/<pk>/                           GET editor  PUT editor   DELETE editor
api/raters/<pk>/                                  GET editor
api/raters/<pk>/{exclude,reinstate,erase}/        POST editor
api/studies/<pk>/reports/                         GET viewer  POST viewer
api/studies/<pk>/reports/choices/                 GET viewer
api/reports/<pk>/                                 GET viewer  DELETE editor
api/studies/<pk>/calibrations/                    GET viewer  POST editor  on imported
api/studies/<pk>/trainings/                       GET viewer  POST editor  on imported
api/studies/<pk>/preferences.jsonl                GET viewer               on imported
api/calibrations/<pk>/                            GET viewer
api/{reports,calibrations}/<pk>/<name>            GET viewer

api/projects/<pk>/prolific/token/                 PUT owner   DELETE owner
api/PROLIFIC/                                     GET editor  PATCH editor
api/PROLIFIC/{estimate,submissions,due}/          GET editor
api/PROLIFIC/{draft,link,sync,take-over}/         POST editor
api/PROLIFIC/{publish,add-places,approve,bonus}/  POST editor
api/PROLIFIC/top-up/                              POST editor
api/PROLIFIC/payments/<payment_id>/               GET editor
api/PROLIFIC/payments/<payment_id>/{confirm,settle}/  POST editor
api/PROLIFIC/submissions/<name>/{return,reject}/  POST editor
"""
_SHORT = {
    "LISTS": "{criteria,gold,practice,comprehension,questionnaire}",
    "PROLIFIC": "studies/<pk>/prolific",
}


def plain(route):
    """A route as the table writes it."""
    return re.sub(r"<\w+:", "<", route)


def _rules():
    for pattern, *words in filter(None, map(str.split, TABLE.splitlines())):
        needs = dict(zip(words[::2], words[1::2], strict=True))
        row = needs.pop("on", "prolific" if "PROLIFIC" in pattern else None)
        parts = re.split("[{}]", re.sub("|".join(_SHORT), lambda name: _SHORT[name[0]], pattern))
        for chosen in product(*(part.split(",") for part in parts)):
            route = "".join(chosen)
            first = route.removeprefix("api/").split("/")[0]
            usual = "study" if first == "studies" else first.removesuffix("s")
            yield route, (needs, row or usual)


# For each route: what each method needs, and the name of its row in the world.
RULES = dict(_rules())


def path_values(route, world, row=None):
    """Real values for a route's parts."""
    values = {"index": 0, "option": 0, "payment_id": world.payment.pk, "name": "r1"}
    if "<pk>" in route:
        row = row or RULES[route][1]
        files = {"report": "bundle.zip", "calibration": "calibration.json"}
        values |= {"pk": getattr(world, row).pk, "name": files.get(row, "r1")}
    if "/comparison/" in route:
        values["name"] = "report.xlsx"
    return {name: values[name] for name in re.findall(r"<(\w+)>", route) if name in values}
