/**
 * An estimate of the o200k tokens in one line of text. A tokenizer cuts text into words, numbers and
 * runs of punctuation first, and a piece costs more the longer it is and the rarer its script.
 */
export function estimateTokens(line: string): number {
  let tokens = 0;
  for (const piece of line.match(PIECE) ?? []) tokens += pieceTokens(piece);
  return Math.round(tokens);
}

const PIECE =
  /[ ._/-]?(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))| ?[\u0400-\u04ff]+|\d{1,3}| ?[!-/:-@[-`{-~]+\n?|\s+|[^]/g;

function pieceTokens(piece: string): number {
  const last = piece.charCodeAt(piece.length - 1);
  const length = piece.length - (piece[0] === " " ? 1 : 0);
  if (last >= 97 && last <= 122) return length > 6 ? 1 + (length - 6) * 0.08 : 1;
  if (last >= 0x400 && last < 0x430) return 0.4 + length * 0.6;
  if (last >= 0x430 && last <= 0x4ff) {
    const common = piece[0] === " " && hasCommonPrefix(piece.slice(1));
    return Math.max(1, common ? 0.35 + length * 0.12 : 0.5 + length * 0.22);
  }
  if (last >= 0x2e80 && last <= 0xd7ff) return 0.75;
  if (last > 0x7f) return last < 0x2000 ? 0.5 : 1;
  if (last >= 65 && last <= 90) return 1 + Math.max(0, length - 3) * 0.2;
  // A run of one character, such as `-----`, is a token or two, however long.
  const signs = (length > 3 ? piece.replace(/(.)\1{3,}/g, "$1$1") : piece).trim().length;
  return 1 + Math.max(0, signs - 3) * 0.4;
}

// The 400 most common prefixes of o200k's Cyrillic tokens of seven letters or more, weighted towards
// longer and earlier tokens. A word's shape alone does not tell a common one from slang.
// They are in a function so that they are not loaded until a text is Russian.
const commonPrefixes = (): string => `
  абсол автом админ акоро актив альте амери ассор байла безоп белар берем беспл благо бойын болов
  больш бутлу вариа велос вероя вещес взаим викор включ внима внутр возде возмо возни возра вопро
  воспо восст време выпол высок главн говор госуд гражд давле дальн двига движе девуш дейст деяте
  диагн дирек довол догов докум допол доста дости ежедн женщи журна забол завис заинт заклю закон
  заним зараб зарег заявл здоро знако значе значи игров избав извес изгот издел измен изобр имуще
  индив иност инсти инстр интел интер инфор инфра исклю испол иссле истиф истор каждо карда катег
  качес кварт клиен колич колле коман комис комме компа компл компо компь конку конст консу контр
  конце корон котор культ лечен магаз макси мамле матер мебош медиц между мекун мероп метав метал
  мешав милли минис множе молод мужчи назва назна назыв наибо налич напис напра напри наруш насел
  насто настр натур наход начин небол невоз недви недос незав некот необх непос неско норма нунта
  обесп облад облас обору обраб образ обрат обращ обслу обсто обуче общес объек обяза огран однов
  ознак оказа оказы опера опред орган основ особе остал осуще ответ отдел откры отлич отмет относ
  отнош отсут офици оформ парам парла пацие перво перев перед персп питан повер повыш подго подде
  подкл подоб подро подтв подхо пожал позво показ покуп полит полно полож получ польз помещ помог
  помощ понад поним попро попул поряд поско после посмо посре поста посте посто потен потре поэто
  появи появл прави празд практ предл предн предо предп предс преду прези преим прекр препа привл
  приго приде прило приме прина прини приня приоб прису прихо причи пробл прове прово прогр продо
  проду проек произ проис промы просм прост проти протя профе профи прохо проце прошл психо работ
  рабоч разви разли разме разно разоб разра распо распр расск рассм рассч расте реали ребен регис
  регул резул реком респу ресто решен родит рожде росси руков русск самос свиде связа сдела сегод
  сентя симпт систе ситуа сказа скоро следу случа смотр собст событ совер совре содер сожал созда
  сообщ соотв сопро соста состо сотру сохра социа специ спорт спосо средн средс станд стано степе
  стоим сторо стран страт строи струк студе сущес счита телеф темпе терри техни техно течен транс
  требо требу увели удовл удово униве управ упраж услов устан устро участ учреж финан форми фотог
  функц харак хорош чалав частн челов шудаа эконо экспе экспл элект элеме энерг эффек являе являю
`;

/** Whether a lower-case Russian word has a common prefix, which means that it takes few tokens. */
function hasCommonPrefix(word: string): boolean {
  return word.length >= 5 && commonPrefixes().includes(` ${word.slice(0, 5)}`);
}
