from annotations.domain.studies.searches import advance, search_of
from annotations.panels.prolific import quotes, tokens
from tests.annotations.domain.studies.test_searches import SEARCH, opinion, three_systems
from tests.annotations.panels.conftest import Run
from tests.annotations.panels.fake_prolific import TOKEN


def test_a_search_buys_each_stage_as_it_opens_and_no_place_more(owner, project, launched, fake):
    tokens.set_token(owner, project, TOKEN)
    study = launched(three_systems(), **SEARCH, recruiting={"panel": "prolific"})
    run = Run(owner, study, fake).publish()
    while True:
        assert fake.study["status"] == "ACTIVE"
        assert fake.study["total_available_places"] == study.workloads.count()
        for _ in range(study.workloads.filter(taken=False).count()):
            run.take_part(opinion)
        run.sync()
        assert fake.study["status"] == "PAUSED"
        assert advance(study)
        if search_of(study).winner:
            break
        run.buy(quotes.quote_places)
        run.sync()
    run.sync()
    assert study.stages.count() > 1
    assert fake.study["status"] == "PAUSED"
    assert fake.study["total_available_places"] == study.raters.count()
