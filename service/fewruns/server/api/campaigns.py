"""Routes for campaigns themselves."""

from fastapi import Request, Response

from fewruns.schemas.campaigns import CampaignChange, CampaignList, CampaignStatus
from fewruns.schemas.spec import CampaignSpec
from fewruns.server.api.calls import CAMPAIGN, Admin, Owner, Reader, new_router
from fewruns.server.campaigns import lifecycle
from fewruns.server.campaigns.ledger import Ledger

router = new_router("Campaigns")


@router.post("/v1/campaigns", status_code=201, responses={200: {"model": CampaignStatus}})
async def create_campaign(backend: Admin, spec: CampaignSpec, response: Response) -> CampaignStatus:
    """Needs the admin token. The same spec again answers 200, so that array jobs may all create."""
    status, is_new = await lifecycle.create(backend, spec)
    response.status_code = 201 if is_new else 200
    return status


@router.get("/v1/campaigns")
async def list_campaigns(request: Request, archived: bool = False) -> CampaignList:
    """Those that the token may read. `archived` lists archived ones too."""
    found = await lifecycle.visible(request.app.state.backend, request.scope["caller"], archived=archived)
    return CampaignList(campaigns=found)


@router.get(CAMPAIGN)
async def read_campaign(call: Reader) -> CampaignStatus:
    return await call.read(Ledger.status)


@router.patch(CAMPAIGN)
async def change_campaign(call: Owner, change: CampaignChange) -> CampaignStatus:
    """Change settings, pause, resume or restore. Raising the budget reopens a finished campaign."""
    return await lifecycle.change(call, change)


@router.delete(CAMPAIGN)
async def delete_campaign(call: Owner, purge: bool = False) -> CampaignStatus:
    """Archive the campaign, which `{"archived": false}` undoes. `purge` erases an archived one for good."""
    return await (lifecycle.purge(call) if purge else lifecycle.change(call, CampaignChange(archived=True)))
