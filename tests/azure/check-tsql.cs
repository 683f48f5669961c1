// Microsoft's own checks of T-SQL. Reads [{name, sql, parser, bind}] from a JSON file, and prints each error as JSON.
// ScriptDom checks the grammar. DacFx then binds the names in the views, as a serverless SQL project would.
#:package Microsoft.SqlServer.TransactSql.ScriptDom@180.154.0
#:package Microsoft.SqlServer.DacFx@170.5.96
#:property PublishAot=false
#:property NoWarn=NU1603
using System.Text.Json;
using System.Text.Json.Nodes;
using Microsoft.SqlServer.Dac.Model;
using Microsoft.SqlServer.TransactSql.ScriptDom;

var errors = new List<string>();
using var model = new TSqlModel(SqlServerVersion.SqlServerless, new TSqlModelOptions { Collation = "Latin1_General_100_BIN2_UTF8" });
foreach (var item in JsonNode.Parse(File.ReadAllText(args[0]))!.AsArray())
{
    var (name, sql) = ((string)item!["name"]!, (string)item["sql"]!);
    TSqlParser parser = (string?)item["parser"] == "fabric" ? new TSqlFabricDWParser(true) : new TSql160Parser(true);
    parser.Parse(new StringReader(sql), out var found);
    errors.AddRange(found.Select(error => $"{name}, line {error.Line}: {error.Message}"));
    if (found.Count == 0 && (bool?)item["bind"] == true) model.AddOrUpdateObjects(sql, name, new TSqlObjectOptions());
}
errors.AddRange(model.Validate().Select(message => $"{message.MessageType} {message.Number}: {message.Message}"));
Console.WriteLine(JsonSerializer.Serialize(errors));
