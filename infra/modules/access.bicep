// Makes the custom roles in each subscription that needs them, and then the assignments in each resource group.
targetScope = 'subscription'

param token string
param grants array

var customRoles = loadJsonContent('../roles.json')
var customGrants = filter(grants, grant => contains(customRoles, grant.role))
var subscriptionIds = union(map(customGrants, grant => toLower(split(grant.scope, '/')[2])), [])
var groupIds = union(map(grants, grant => toLower(join(take(split(grant.scope, '/'), 5), '/'))), [])

module roles 'custom-roles.bicep' = [
  for id in subscriptionIds: {
    name: 'runledger-roles-${token}'
    scope: subscription(id)
    params: {
      keys: union(map(filter(customGrants, grant => toLower(split(grant.scope, '/')[2]) == id), grant => grant.role), [])
    }
  }
]

module assignments 'assignments.bicep' = [
  for id in groupIds: {
    name: 'runledger-assignments-${token}'
    scope: resourceGroup(split(id, '/')[2], split(id, '/')[4])
    params: { grants: filter(grants, grant => startsWith(toLower(grant.scope), '${id}/')) }
    dependsOn: [roles]
  }
]
