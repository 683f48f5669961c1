// A workspace for serverless SQL alone. It has no pools, so it costs nothing until it is queried.
param id string
param create bool
param location string
param tags object
param lakeUrl string
param isPrivate bool
param allowedIps string[]

var parts = split(id, '/')

resource created 'Microsoft.Synapse/workspaces@2021-06-01' = if (create) {
  name: parts[8]
  location: location
  tags: tags
  identity: { type: 'SystemAssigned' }
  properties: {
    defaultDataLakeStorage: { accountUrl: lakeUrl, filesystem: 'synapse' }
    azureADOnlyAuthentication: true
    managedVirtualNetwork: isPrivate ? 'default' : null
    publicNetworkAccess: isPrivate ? 'Disabled' : 'Enabled'
  }
}

resource rules 'Microsoft.Synapse/workspaces/firewallRules@2021-06-01' = [
  for address in (create && !isPrivate ? allowedIps : []): {
    parent: created
    name: 'allow-${replace(address, '.', '-')}'
    properties: { startIpAddress: address, endIpAddress: address }
  }
]

resource given 'Microsoft.Synapse/workspaces@2021-06-01' existing = if (!create) {
  name: parts[8]
  scope: resourceGroup(parts[2], parts[4])
}

output principalId string = create ? created!.identity.principalId : given!.identity.principalId
output sqlServer string = create
  ? created!.properties.connectivityEndpoints.sqlOnDemand
  : given!.properties.connectivityEndpoints.sqlOnDemand
